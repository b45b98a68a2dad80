#include "path/choose_components.hpp"

#include <cmath>

#include "path/folds.hpp"
#include "path/sweep.hpp"

namespace latentfit::path {
namespace {

constexpr int kMostRounds = 5;

// Writes the tested rows' squared errors to `errors`, in row a for a components.
void test_block(const Problem& problem, const Fitter& fitter, Index q, Rows tested, Span errors) {
  const Blocks& blocks = problem.structure.blocks;
  const Index first = blocks.first(q), size = blocks.size(q);
  Row inner(blocks.count()), scores(blocks.count()), row(blocks.indicators());
  const InnerRegression found = inner_regression(problem, fitter, q, errors.rows - 1, inner.data());
  for (const Index i : tested) {
    fitter.covariance.standardize_row(i, row.data());
    fitter.score(row.data(), scores.data());
    for (Index j = first; j < first + size; ++j) row[j] *= fitter.covariance.unit(j);
    double error = (inner * scores).sum();
    for (Index a = 0; a < errors.rows; ++a) {
      errors(a, i) = square(error);
      if (a < found.count)
        error -= found.y_loading(a) * dot(found.rotations.row(a), &row[first], size);
    }
  }
}

Index select(Span errors, std::vector<double>& q2) {
  q2.clear();
  for (Index a = 1; a < errors.rows; ++a) {
    q2.push_back(1 - array(errors, a).sum() / array(errors, 0).sum());
  }
  const Index best = 1 + (std::ranges::max_element(q2) - q2.begin());
  const double n = double(errors.cols);
  for (Index a = 1; a < best; ++a) {
    const Row excess = array(errors, a) - array(errors, best);
    if (excess.mean() <= std::sqrt((excess - excess.mean()).square().sum() / (n * (n - 1))))
      return a;
  }
  return best;
}

}  // namespace

InnerRegression inner_regression(const Problem& problem, const Fitter& fitter, Index q,
                                 Index capacity, double* inner) {
  const Blocks& blocks = problem.structure.blocks;
  Row weights = array(fitter.solution.weights, 0);
  for (Index j = 0; j < weights.size(); ++j) {
    if (fitter.covariance.unit(j) > 0) weights[j] /= fitter.covariance.unit(j);
  }
  Sweep sweep(problem.structure, problem.options, blocks);
  sweep.state.reset(fitter.covariance.working(), weights.data(), sweep.rules.data());
  InnerRegression regression(blocks.size(q), std::min(capacity, blocks.size(q)));
  std::fill_n(inner, blocks.count(), 0.0);
  sweep.regress(q, regression, inner);
  for (Index k = 0; k < blocks.count(); ++k) inner[k] *= std::sqrt(sweep.state.covariances(k, k));
  return regression;
}

Choice choose_components(Problem& problem, Rows asked, Rows labels) {
  auto& rules = problem.options.rules;
  std::vector<Matrix> errors;
  for (const Index q : asked) {
    errors.emplace_back(1 + std::min(rules[q].components, problem.structure.blocks.size(q)),
                        problem.sample->values.rows);
  }
  Choice choice{
      std::vector<Index>(asked.size(), 1), std::vector<std::vector<double>>(asked.size()), {}};
  for (const Index q : asked) rules[q].components = 1;
  for (int round = 0; round < kMostRounds; ++round) {
    for (const Matrix& part : errors) array(part) = 0;
    const auto outcomes = for_each_fold(problem, labels, [&](const Fitter& fitter, Rows tested) {
      for (std::size_t b = 0; b < asked.size(); ++b) {
        test_block(problem, fitter, asked[b], tested, errors[b]);
      }
      return Outcome{};
    });
    if (std::ranges::none_of(outcomes, &Outcome::ok)) {
      choice.outcome = outcomes[0];
      break;
    }
    const std::vector<Index> before = choice.components;
    for (std::size_t b = 0; b < asked.size(); ++b) {
      rules[asked[b]].components = choice.components[b] = select(errors[b], choice.q2[b]);
    }
    if (choice.components == before) break;
  }
  return choice;
}

}  // namespace latentfit::path
