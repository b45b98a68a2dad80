#include "regression/cross_validate.hpp"

#include <atomic>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "regression/components.hpp"

namespace latentfit {
namespace {

enum class Outcome : char { pending, done, needs_refit };

// Checks the folds, and returns what the cost model needs to know of them.
Workload survey(const Problem& problem, Index components, std::span<const Fold> folds) {
  Workload work{problem.rows(),
                problem.variables(),
                problem.responses(),
                components,
                std::ssize(folds),
                0,
                true,
                problem.scaling != Scaling::none,
                problem.rows()};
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

// Writes the fold's predictions, and returns whether they are accurate enough to keep.
bool predict(const Problem& problem, const Fold& fold, Components& found, CrossValidation& result) {
  const Selection rows = fold.predicted;
  const Index m = problem.responses(), count = found.count;
  const Source directions = found.directions();
  BlockReader reader(problem.data.x, rows);
  const Matrix scores(count + 2, std::max(count, std::min(reader.height(), rows.count)));
  const Span sums = scores.row_range(count + 1, 1);
  double* reach = scores.row(count);
  std::fill_n(reach, count, 0.0);
  // In original units: the training mean, then each component's loading.
  const Matrix steps = Matrix::zeros(found.weights.rows + 1, m);
  for (Index k = 0; k < m; ++k) {
    steps(0, k) = problem.y_shift()[k] + found.y_vectors(kOffset, k);
    const double scale = found.y_vectors(kScale, k);
    for (Index a = 0; a < count && scale > 0; ++a) steps(a + 1, k) = found.y_loadings(a, k) / scale;
  }
  reader.for_each(0, rows.count, [&](const Source& block, Index first, Index column) {
    const Span t = scores.row_range(0, count).col_range(0, block.rows);
    multiply(directions.col_range(column, block.cols), block.transposed(), t,
             column == 0 ? Write::assign : Write::add);
    if (column + block.cols < problem.variables()) return;
    found.finish_scores(t);
    for (Index a = 0; a < count; ++a) reach[a] = std::max(reach[a], array(t, a).abs().maxCoeff());
    for (Index k = 0; k < m; ++k) {
      auto sum = array(sums, 0).head(block.rows);
      sum = steps(0, k);
      for (Index a = 0; a < steps.rows; ++a) {
        if (a > 0 && a <= count) sum += steps(a, k) * array(t, a - 1);
        double* out = result.predictions.row(a) + k;
        for (Index i = 0; i < block.rows; ++i) out[rows[first + i] * m] = sum[i];
      }
    }
  });
  result.fold_components[std::size_t(fold.id)] = count;
  return found.error(reach) <= kAcceptedError;
}

// Runs blocks of folds on one thread, in buffers that it keeps.
class Worker {
 public:
  Worker(const Problem& problem, const Operator& product, RotationError rotation_error, Index lanes,
         CrossValidation& result)
      : problem_(problem),
        product_(product),
        result_(result),
        vectors_(2 * lanes, problem.variables()),
        rounding_(Matrix::zeros(1, lanes)) {
    lanes_.reserve(std::size_t(lanes));
    for (Index f = 0; f < lanes; ++f)
      lanes_.emplace_back(problem, capacity(), vectors_.row_range(f, 1), rotation_error);
  }

  // `outcomes` is indexed like `folds`.
  void run(std::span<const Fold> folds, Outcome* outcomes, const Stage& stage) {
    const Index size = std::ssize(folds), d = problem_.variables();
    Index rows = 0;
    for (const Fold& fold : folds) rows += std::ssize(fold.left_out);
    const double work = double(rows * d) * double(capacity());
    parallel_for(size, work, [&](Index f) {
      Moments left_out(d, problem_.responses());
      const Rows removed = folds[std::size_t(f)].left_out;
      if (!removed.empty()) left_out.measure(problem_.data, removed);
      if (!lanes_[std::size_t(f)].start(removed.empty() ? nullptr : &left_out)) {
        outcomes[f] = Outcome::needs_refit;
      }
    });
    if (product_.wants_left_out()) gather(folds, rows);
    extract(product_, {lanes_.data(), folds.size()},
            {folds, vectors_.row_range(0, size), vectors_.row_range(size, size), rounding_.data,
             left_out_},
            stage);
    parallel_for(size, work, [&](Index f) {
      if (outcomes[f] == Outcome::needs_refit) return;
      if (predict(problem_, folds[std::size_t(f)], lanes_[std::size_t(f)], result_))
        outcomes[f] = Outcome::done;
    });
  }

 private:
  Index capacity() const { return result_.predictions.rows - 1; }

  void gather(std::span<const Fold> folds, Index rows) {
    if (left_out_.rows < rows) left_out_ = Matrix(rows, problem_.variables());
    Index position = 0;
    for (const Fold& fold : folds) {
      const Index count = std::ssize(fold.left_out);
      load(problem_.data.x, fold.left_out, 0, left_out_.row_range(position, count));
      position += count;
    }
  }

  const Problem& problem_;
  const Operator& product_;
  CrossValidation& result_;
  std::vector<Components> lanes_;
  Matrix vectors_, rounding_, left_out_;
};

std::vector<Outcome> run_route(Route route, const Problem& original, Workload work,
                               std::span<const Fold> folds, CrossValidation& result) {
  std::vector<Outcome> outcomes(folds.size(), Outcome::pending);
  if (route.product == Product::residuals) return outcomes;
  const Problem* problem = &original;
  Rotation rotation;
  if (route.compressed) {
    rotation = compress(original, work.components);
    if (!rotation.problem) return outcomes;
    problem = rotation.problem.get();
  }
  if (route.product == Product::tridiagonal) {
    const RotationError earlier = rotation.error;
    rotation = tridiagonalize(*problem, rotation.head, work.components);
    rotation.error = {earlier.rounding + rotation.error.rounding, earlier.jitter};
    problem = rotation.problem.get();
  }
  const auto product = rotation.product
                           ? std::move(rotation.product)
                           : make_operator(route.product, *problem, folds, work.components);
  work.variables = problem->variables();
  const Index lanes = block_size(route.product, work), blocks = ceil_div(work.folds, lanes);
  const Index workers = std::min<Index>(blocks, available_threads());
  // Neighbouring folds write neighbouring predictions, so a thread takes a run of them.
  const Index run =
      std::clamp<Index>(blocks / (8 * workers), 1, std::max<Index>(1, 16 / lanes)) * lanes;
  const Stage stage("cross-validating", work.folds * work.components);
  std::atomic<Index> next = 0;
  const double size = double(work.folds * work.components) * double(100 * work.variables + 5000);
  parallel_for(workers, size, [&](Index) {
    Worker worker(*problem, *product, rotation.error, lanes, result);
    for (Index start = next.fetch_add(run); start < work.folds; start = next.fetch_add(run)) {
      for (Index first = start; first < std::min(start + run, work.folds); first += lanes) {
        worker.run(
            folds.subspan(std::size_t(first), std::size_t(std::min(lanes, work.folds - first))),
            outcomes.data() + first, stage);
      }
    }
  });
  return outcomes;
}

// Fits a fold from its own rows, for when taking its left-out rows from the totals would cancel, or
// when it needs the last resort.
void refit(const Data& data, Scaling scaling, const Fold& fold, Route route,
           CrossValidation& result) {
  const Matrix weights(1, data.x.rows);
  for (Index i = 0; i < data.x.rows; ++i) weights(0, i) = data.weights ? data.weights[i] : 1;
  for (const Index i : fold.left_out) weights(0, i) = 0;
  const Problem problem({data.x, data.y, weights.data}, scaling);
  Components found(problem, result.predictions.rows - 1);
  extract_whole(problem, route, found, Matrix(found.weights.rows, problem.rows()));
  predict(problem, fold, found, result);
}

}  // namespace

CrossValidation cross_validate(const Data& data, const Options& options,
                               std::span<const Fold> folds) {
  if (folds.empty()) throw std::invalid_argument("there are no folds");
  const Problem problem(data, options.scaling);
  Workload work = survey(problem, component_count(options, problem), folds);
  if (options.components == 0) {
    work.components = std::clamp<Index>(work.fewest_rows - 1, 1, work.components);
  }
  const Index components = work.components;
  Route route = first_route(options, work);

  CrossValidation result{
      Matrix(components + 1, work.rows * work.responses), std::vector<Index>(folds.size()), {}};
  result.predictions.stride = result.predictions.cols;
  Index predicted = 0;
  for (const Fold& fold : folds) predicted += std::ssize(fold.predicted);
  if (predicted < work.rows) array(result.predictions) = std::numeric_limits<double>::quiet_NaN();

  // Folds that a fast route cannot do accurately move on to a stable one.
  std::vector<Fold> pending(folds.begin(), folds.end());
  std::vector<std::pair<Fold, Product>> refits;
  for (;;) {
    const auto outcomes = run_route(route, problem, work, pending, result);
    std::vector<Fold> unfinished;
    Index done = 0;
    for (std::size_t f = 0; f < pending.size(); ++f) {
      if (outcomes[f] == Outcome::done) {
        ++done;
      } else if (outcomes[f] == Outcome::needs_refit) {
        refits.emplace_back(pending[f], Product::data);
      } else if (route.is_stable()) {
        refits.emplace_back(pending[f], Product::residuals);
      } else {
        unfinished.push_back(pending[f]);
      }
    }
    if (done > 0) result.routes[route.name()] = done;
    if (unfinished.empty()) break;
    pending = std::move(unfinished);
    work = survey(problem, components, pending);
    route = cheapest_route(work, true);
  }
  if (refits.empty()) return result;
  result.routes["refit"] = std::ssize(refits);
  const Stage stage("refitting", std::ssize(refits));
  parallel_for(std::ssize(refits),
               8.0 * double(work.rows * work.variables * components * std::ssize(refits)),
               [&](Index f) {
                 const auto& [fold, product] = refits[std::size_t(f)];
                 refit(data, options.scaling, fold, {product}, result);
                 stage.advance(1);
               });
  return result;
}

}  // namespace latentfit
