#include "regression/fold_runner.hpp"

#include <atomic>
#include <optional>

#include "regression/extraction.hpp"

namespace latentfit {
namespace {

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
  const Matrix steps = Matrix::zeros(found.capacity() + 1, m);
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
  Worker(Method method, const Problem& problem, const Operator& product,
         RotationError rotation_error, Index lanes, CrossValidation& result)
      : problem_(problem),
        product_(product),
        result_(result),
        vectors_(2 * lanes, problem.variables()),
        rounding_(Matrix::zeros(1, lanes)) {
    lanes_.reserve(std::size_t(lanes));
    for (Index f = 0; f < lanes; ++f) {
      lanes_.push_back(
          make_components(method, problem, capacity(), rotation_error, vectors_.row_range(f, 1)));
    }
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
      if (!lanes_[std::size_t(f)]->start(removed.empty() ? nullptr : &left_out)) {
        outcomes[f] = Outcome::cancels;
      }
    });
    if (product_.wants_left_out()) gather(folds, rows);
    extract(product_, {lanes_.data(), folds.size()},
            {folds, vectors_.row_range(0, size), vectors_.row_range(size, size), rounding_.data,
             left_out_},
            stage);
    parallel_for(size, work, [&](Index f) {
      if (outcomes[f] == Outcome::cancels) return;
      if (predict(problem_, folds[std::size_t(f)], *lanes_[std::size_t(f)], result_)) {
        outcomes[f] = Outcome::done;
      }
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
  std::vector<std::unique_ptr<Components>> lanes_;
  Matrix vectors_, rounding_, left_out_;
};

}  // namespace

FoldRunner::FoldRunner(Route route, const Problem& problem, const Workload& work,
                       std::span<const Fold> folds)
    : route_(route), work_(work), folds_(folds), original_(problem) {
  if (route.product == Product::deflation) return;
  if (route.compressed) {
    rotation_ = compress(problem, work.components);
    if (!rotation_.problem) return;
  }
  const Problem& current = rotation_.problem ? *rotation_.problem : problem;
  if (route.product == Product::tridiagonal) {
    const RotationError earlier = rotation_.error;
    rotation_ = tridiagonalize(current, rotation_.head, work.components);
    rotation_.error = {earlier.rounding + rotation_.error.rounding, earlier.jitter};
    product_ = std::move(rotation_.product);
  } else {
    product_ = make_operator(route.product, current, folds, work.components);
  }
  if (rotation_.problem) work_.variables = rotation_.problem->variables();
}

std::vector<Outcome> FoldRunner::run(const Problem& given, CrossValidation& result) const {
  std::vector<Outcome> outcomes(folds_.size(), Outcome::inaccurate);
  if (!product_) return outcomes;
  std::optional<Problem> rotated;
  if (rotation_.problem && &given != &original_) rotated.emplace(*rotation_.problem, given.data.y);
  const Problem& problem = rotated ? *rotated : rotation_.problem ? *rotation_.problem : given;
  const Workload& work = work_;
  const Index lanes = block_size(route_.product, work), blocks = ceil_div(work.folds, lanes);
  const Index workers = std::min<Index>(blocks, available_threads());
  // Neighbouring folds write neighbouring predictions, so a thread takes a run of them.
  const Index run =
      std::clamp<Index>(blocks / (8 * workers), 1, std::max<Index>(1, 16 / lanes)) * lanes;
  const Stage stage("cross-validating", work.folds * work.components);
  std::atomic<Index> next = 0;
  const double size = double(work.folds * work.components) * double(100 * work.variables + 5000);
  parallel_for(workers, size, [&](Index) {
    Worker worker(work.method, problem, *product_, rotation_.error, lanes, result);
    for (Index start = next.fetch_add(run); start < work.folds; start = next.fetch_add(run)) {
      for (Index first = start; first < std::min(start + run, work.folds); first += lanes) {
        worker.run(
            folds_.subspan(std::size_t(first), std::size_t(std::min(lanes, work.folds - first))),
            outcomes.data() + first, stage);
      }
    }
  });
  return outcomes;
}

void refit(const Data& data, Method method, Scaling scaling, const Fold& fold, Route route,
           CrossValidation& result) {
  const Matrix weights(1, data.x.rows);
  for (Index i = 0; i < data.x.rows; ++i) weights(0, i) = data.weights ? data.weights[i] : 1;
  for (const Index i : fold.left_out) weights(0, i) = 0;
  const Problem problem({data.x, data.y, weights.data}, scaling);
  const auto found = make_components(method, problem, result.predictions.rows - 1);
  extract_whole(method, problem, route, found, Matrix(found->capacity(), problem.rows()));
  predict(problem, fold, *found, result);
}

}  // namespace latentfit
