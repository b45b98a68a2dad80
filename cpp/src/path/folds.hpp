// Fits a model once without each fold of rows.
#pragma once

#include <stdexcept>

#include "path/fitter.hpp"

namespace latentfit::path {

// `labels` gives each row's fold, from 0. Calls visit(fitter, left_out_rows) after each fit that
// converged, from any thread; it returns an Outcome. The result has one for each fold.
// `like` is as for Fitter::fit.
template <class Visit>
std::vector<Outcome> for_each_fold(const Problem& problem, Rows labels, const Visit& visit,
                                   const Solution* like = nullptr) {
  const Index n = problem.sample->values.rows;
  if (n == 0 || std::ssize(labels) != n || std::ranges::min(labels) < 0 ||
      std::ranges::max(labels) >= n) {
    throw std::invalid_argument("every row needs a fold");
  }
  std::vector<std::vector<Index>> folds(std::ranges::max(labels) + 1);
  for (Index i = 0; i < n; ++i) folds[labels[i]].push_back(i);
  std::vector<Outcome> outcomes(folds.size());
  for_each_fit(problem, "cross-validating", std::ssize(folds), [&] {
    return [&, weights = Row(n)](Fitter& fitter, Index f) mutable {
      weights = 1;
      for (const Index i : folds[f]) weights[i] = 0;
      outcomes[f] = fitter.fit(weights.data(), like);
      if (outcomes[f].ok()) outcomes[f] = visit(fitter, Rows(folds[f]));
    };
  });
  return outcomes;
}

}  // namespace latentfit::path
