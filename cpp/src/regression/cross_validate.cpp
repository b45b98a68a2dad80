#include "regression/cross_validate.hpp"

#include <utility>

#include "support/refuse.hpp"

namespace latentfit {
namespace {

Workload survey(Workload work, const Problem& problem, std::span<const Fold> folds, bool layered) {
  const FoldCounts counts = check_folds(problem.rows(), problem.data.weights, folds, layered);
  work.fewest_rows = counts.fewest_rows;
  work.folds = std::ssize(folds);
  work.left_out = counts.left_out;
  work.disjoint = counts.disjoint;
  work.reweighted = folds[0].weights;
  work.repeats = 1;
  return work;
}

Workload plan(const Options& options, const Problem& problem, std::span<const Fold> folds,
              Purpose purpose) {
  Workload work = survey(whole_fit(options.method, problem, component_count(options, problem)),
                         problem, folds, purpose.layered);
  work.repeats = purpose.repeats;
  work.vectors = purpose.vectors;
  if (options.components == 0) {
    work.components = std::clamp<Index>(work.fewest_rows - 1, 1, work.components);
  }
  return work;
}

}  // namespace

FoldCounts check_folds(Index rows, const double* weights, std::span<const Fold> folds,
                       bool layered) {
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
      if (std::exchange(predicted[std::size_t(i)], true) && !layered)
        refuse("row ", i, " is predicted more than once");
    }
    counts.fewest_rows = std::min(counts.fewest_rows, training);
    counts.left_out += std::ssize(fold.left_out);
  }
  return counts;
}

Validator::Validator(const Data& data, const Options& options, std::span<const Fold> folds,
                     Purpose purpose)
    : data_(data),
      problem_(data, options.scaling),
      work_(plan(options, problem_, folds, purpose)),
      runner_(first_route(options, work_), problem_, work_, folds) {}

CrossValidation Validator::run(bool with_training_squares) const {
  return predict(problem_, data_, with_training_squares);
}

CrossValidation Validator::run(const Source& y) const {
  return predict(Problem(problem_, y.shifted(problem_.y_shift())), {data_.x, y, data_.weights},
                 false);
}

CrossValidation Validator::predict(const Problem& problem, const Data& data,
                                   bool with_training_squares) const {
  CrossValidation result(work_.components, work_.rows, work_.responses, runner_.folds());
  if (with_training_squares)
    result.training_squares = Matrix(work_.folds, work_.components * work_.responses);
  result.routes = run(problem, data, result.collector());
  return result;
}

RouteCounts Validator::run(const Problem& problem, const Data& data,
                           const Collector& collect) const {
  RouteCounts routes;
  std::vector<std::pair<Fold, Product>> refits;
  // Returns the folds that should move on to a stable route.
  const auto attempt = [&](const FoldRunner& runner) {
    const auto outcomes = runner.run(problem, collect);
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
      routes[runner.route().name()] = done;
    }
    return unfinished;
  };
  if (const auto unfinished = attempt(runner_); !unfinished.empty()) {
    const Workload rest = survey(work_, problem, unfinished, true);
    attempt(FoldRunner(cheapest_route(rest, true), problem, rest, unfinished));
  }
  if (refits.empty()) return routes;

  const Index count = routes["refit"] = std::ssize(refits);
  const Stage stage("refitting", count);
  const double work = 8.0 * double(work_.rows * work_.variables) * double(work_.components * count);
  parallel_for(count, work, [&](Index f) {
    const auto& [fold, product] = refits[std::size_t(f)];
    refit(data, work_, problem.scaling, fold, {product}, collect);
    stage.advance(1);
  });
  return routes;
}

}  // namespace latentfit
