#include "path/resample.hpp"

#include <stdexcept>

#include "path/signs.hpp"
#include "support/random.hpp"

namespace latentfit::path {

Plan bootstrap_plan(Rows labels, std::uint64_t seed) {
  std::vector<std::vector<Index>> groups(std::ranges::max(labels) + 1);
  for (Index row = 0; row < std::ssize(labels); ++row) groups[labels[row]].push_back(row);
  return [groups = std::move(groups), seed](Index i, double* weights) {
    Random random(seed, i);
    for (const auto& members : groups) {
      const Index size = std::ssize(members);
      for (Index draw = 0; draw < size; ++draw) weights[members[random.below(size)]] += 1;
    }
  };
}

Plan jackknife_plan(Index rows, Index groups) {
  return [=](Index i, double* weights) {
    std::fill_n(weights, rows, 1.0);
    for (Index row = i; row < rows; row += groups) weights[row] = 0;
  };
}

void fit_whole(Fitter& fitter) {
  if (!fitter.fit(nullptr).has_weights()) throw std::invalid_argument("the model has no solution");
}

std::vector<Index> kept_numbers(const Problem& problem, Measures kept) {
  const Blocks layout = layout_of(problem);
  std::vector<Index> numbers;
  for (int measure = 0; measure < kMeasures; ++measure) {
    for (Index i = 0; kept[measure] && i < layout.size(measure); ++i) {
      numbers.push_back(layout.first(measure) + i);
    }
  }
  return numbers;
}

Outcome record(const Fitter& fitter, Outcome outcome, Assessment& assessment, Rows numbers,
               Span column) {
  if (!fitter.constant.ok()) outcome = fitter.constant;
  const bool fitted = outcome.ok();
  if (fitted) outcome = assessment.assess(fitter);
  if (!outcome.ok()) std::ranges::fill(assessment.values, kNaN);
  for (Index k = 0; k < column.rows; ++k) column(k, 0) = assessment.values[numbers[k]];
  return fitted && !fitter.inadmissible.ok() ? fitter.inadmissible : outcome;
}

Replicates resample(const Problem& problem, Index count, const Plan& plan, Measures kept) {
  Fitter whole(problem);
  fit_whole(whole);
  choose_references(problem, whole);
  const std::vector<Index> numbers = kept_numbers(problem, kept);
  Replicates result{Matrix(std::ssize(numbers), count), std::vector<Outcome>(count)};
  for_each_fit(problem, "resampling", count, [&] {
    return [&, assessment = Assessment(problem, kept), weights = Row(problem.sample->values.rows)](
               Fitter& fitter, Index i) mutable {
      weights = 0;
      plan(i, weights.data());
      const Outcome outcome = fitter.fit(weights.data(), &whole.solution);
      result.outcomes[i] =
          record(fitter, outcome, assessment, numbers, result.values.col_range(i, 1));
    };
  });
  return result;
}

}  // namespace latentfit::path
