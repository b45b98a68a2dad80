#include "regression/cross_validate.hpp"

#include <stdexcept>
#include <utility>

namespace latentfit {
namespace {

// Checks the folds, and returns what the cost model needs to know of them.
Workload survey(Method method, const Problem& problem, Index components,
                std::span<const Fold> folds) {
  if (folds.empty()) throw std::invalid_argument("there are no folds");
  Workload work = whole_fit(method, problem, components);
  work.folds = std::ssize(folds);
  std::vector<char> left_out(std::size_t(work.rows)), predicted(left_out);
  for (const Fold& fold : folds) {
    const auto refuse = [&](const std::string& cause) {
      throw std::invalid_argument("fold " + std::to_string(fold.id) + " " + cause);
    };
    Index previous = -1;
    double training = problem.total.count();
    for (const Index i : fold.left_out) {
      if (i <= previous || i >= work.rows) refuse("has a row that is repeated or out of range");
      previous = i;
      work.disjoint &= !std::exchange(left_out[std::size_t(i)], true);
      training -= !problem.data.weights || problem.data.weights[i] > 0;
    }
    if (training < 1) refuse("leaves no rows to train on");
    work.fewest_rows = std::min(work.fewest_rows, Index(training));
    if (!std::ranges::includes(fold.left_out, fold.predicted) ||
        !std::ranges::is_sorted(fold.predicted)) {
      refuse("trains on a row that it predicts");
    }
    for (const Index i : fold.predicted) {
      if (!std::exchange(predicted[std::size_t(i)], true)) continue;
      refuse("predicts row " + std::to_string(i) + " again; each row may be predicted only once");
    }
    work.left_out += std::ssize(fold.left_out);
  }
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
  CrossValidation result{Matrix(work_.components + 1, work_.rows * work_.responses),
                         std::vector<Index>(runner_.folds().size()),
                         {}};
  result.predictions.stride = result.predictions.cols;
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
