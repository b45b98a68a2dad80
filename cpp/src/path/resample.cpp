#include "path/resample.hpp"

#include <stdexcept>

#include "path/random.hpp"

namespace latentfit::path {

Plan bootstrap_plan(Index rows, std::uint64_t seed) {
  return [=](Index i, double* weights) {
    Random random(seed, i);
    for (Index draw = 0; draw < rows; ++draw) weights[random.below(rows)] += 1;
  };
}

Plan jackknife_plan(Index rows, Index groups) {
  return [=](Index i, double* weights) {
    std::fill_n(weights, rows, 1.0);
    for (Index row = i; row < rows; row += groups) weights[row] = 0;
  };
}

Replicates resample(const Problem& problem, Index count, const Plan& plan, Measures kept) {
  Fitter whole(problem);
  if (!whole.fit(nullptr).has_weights()) throw std::invalid_argument("the model has no solution");
  const Blocks layout = layout_of(problem);
  std::vector<Index> numbers;
  for (int measure = 0; measure < kMeasures; ++measure) {
    for (Index i = 0; kept[measure] && i < layout.size(measure); ++i) {
      numbers.push_back(layout.first(measure) + i);
    }
  }
  Replicates result{Matrix(std::ssize(numbers), count), std::vector<Outcome>(count)};
  for_each_fit(problem, "resampling", count, [&] {
    return [&, assessment = Assessment(problem, kept), weights = Row(problem.sample.values.rows)](
               Fitter& fitter, Index i) mutable {
      weights = 0;
      plan(i, weights.data());
      Outcome outcome = fitter.fit(weights.data(), &whole.solution);
      if (!fitter.constant.ok()) outcome = fitter.constant;
      if (outcome.ok()) outcome = assessment.assess(fitter);
      result.outcomes[i] = outcome;
      if (!outcome.ok()) std::ranges::fill(assessment.values, kNaN);
      const Span out = result.values;
      for (Index k = 0; k < out.rows; ++k) out(k, i) = assessment.values[numbers[k]];
    };
  });
  return result;
}

}  // namespace latentfit::path
