#include "regression/cross_validate.hpp"

#include <utility>

#include "support/refuse.hpp"

namespace latentfit {
namespace {

Workload survey(Method method, const Problem& problem, Index components,
                std::span<const Fold> folds) {
  const FoldCounts counts = check_folds(problem.rows(), problem.data.weights, folds);
  Workload work = whole_fit(method, problem, components);
  work.fewest_rows = counts.fewest_rows;
  work.folds = std::ssize(folds);
  work.left_out = counts.left_out;
  work.disjoint = counts.disjoint;
  return work;
}

Workload plan(const Options& options, const Problem& problem, std::span<const Fold> folds,
              Index repeats) {
  Workload work = survey(options.method, problem, component_count(options, problem), folds);
  work.repeats = repeats;
  if (options.components == 0) {
    work.components = std::clamp<Index>(work.fewest_rows - 1, 1, work.components);
  }
  return work;
}

}  // namespace

FoldCounts check_folds(Index rows, const double* weights, std::span<const Fold> folds) {
  if (folds.empty()) refuse("there are no folds");
  const Index usable = weights ? (array(weights, rows) > 0).count() : rows;
  FoldCounts counts{usable};
  std::vector<char> left_out(static_cast<std::size_t>(rows)), predicted(left_out);
  for (const Fold& fold : folds) {
    Index previous = -1, training = usable;
    for (const Index i : fold.left_out) {
      if (i <= previous || i >= rows)
        refuse("fold ", fold.id, " has a row that is repeated or out of range");
      previous = i;
      counts.disjoint &= !std::exchange(left_out[std::size_t(i)], true);
      training -= !weights || weights[i] > 0;
    }
    if (training < 1) refuse("fold ", fold.id, " leaves no rows to train on");
    if (!std::ranges::is_sorted(fold.predicted) ||
        !std::ranges::includes(fold.left_out, fold.predicted)) {
      refuse("fold ", fold.id, " trains on a row that it predicts");
    }
    for (const Index i : fold.predicted) {
      if (std::exchange(predicted[std::size_t(i)], true))
        refuse("row ", i, " is predicted more than once");
    }
    counts.fewest_rows = std::min(counts.fewest_rows, training);
    counts.left_out += std::ssize(fold.left_out);
  }
  return counts;
}

CrossValidation blank_validation(Index components, Index values, Index folds) {
  CrossValidation result{
      Matrix(components + 1, values), std::vector<Index>(std::size_t(folds)), {}};
  result.predictions.stride = values;
  return result;
}

Validator::Validator(const Data& data, const Options& options, std::span<const Fold> folds,
                     Index repeats)
    : data_(data),
      problem_(data, options.scaling),
      work_(plan(options, problem_, folds, repeats)),
      runner_(first_route(options, work_), problem_, work_, folds) {}

CrossValidation Validator::run() const { return run(problem_, data_); }

CrossValidation Validator::run(const Source& y) const {
  return run(Problem(problem_, y.shifted(problem_.y_shift())), {data_.x, y, data_.weights});
}

CrossValidation Validator::run(const Problem& problem, const Data& data) const {
  CrossValidation result =
      blank_validation(work_.components, work_.rows * work_.responses, work_.folds);
  Index predicted = 0;
  for (const Fold& fold : runner_.folds()) predicted += std::ssize(fold.predicted);
  if (predicted < work_.rows) array(result.predictions) = std::numeric_limits<double>::quiet_NaN();

  std::vector<std::pair<Fold, Product>> refits;
  // Returns the folds that should move on to a stable route.
  const auto attempt = [&](const FoldRunner& runner) {
    const auto outcomes = runner.run(problem, result);
    std::vector<Fold> unfinished;
    for (std::size_t f = 0; f < outcomes.size(); ++f) {
      if (outcomes[f] == Outcome::cancels) {
        refits.emplace_back(runner.folds()[f], Product::data);
      } else if (outcomes[f] == Outcome::inaccurate && runner.route().is_stable()) {
        refits.emplace_back(runner.folds()[f], Product::deflation);
      } else if (outcomes[f] == Outcome::inaccurate) {
        unfinished.push_back(runner.folds()[f]);
      }
    }
    if (const Index done = std::ranges::count(outcomes, Outcome::done)) {
      result.routes[runner.route().name()] = done;
    }
    return unfinished;
  };
  if (const auto unfinished = attempt(runner_); !unfinished.empty()) {
    const Workload rest = survey(work_.method, problem, work_.components, unfinished);
    attempt(FoldRunner(cheapest_route(rest, true), problem, rest, unfinished));
  }
  if (refits.empty()) return result;

  const Index count = result.routes["refit"] = std::ssize(refits);
  const Stage stage("refitting", count);
  const double work = 8.0 * double(work_.rows * work_.variables) * double(work_.components * count);
  parallel_for(count, work, [&](Index f) {
    const auto& [fold, product] = refits[std::size_t(f)];
    refit(data, work_.method, problem.scaling, fold, {product}, result);
    stage.advance(1);
  });
  return result;
}

}  // namespace latentfit
