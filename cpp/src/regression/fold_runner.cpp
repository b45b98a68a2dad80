#include "regression/fold_runner.hpp"

#include <atomic>
#include <optional>

#include "regression/extraction.hpp"

namespace latentfit {
namespace {

// Runs blocks of folds on one thread, in buffers that it keeps.
class Worker {
 public:
  Worker(const Workload& work, const Problem& problem, const Operator& product,
         RotationError rotation_error, Index lanes, const Collector& collect)
      : problem_(problem),
        product_(product),
        collect_(collect),
        vectors_(2 * lanes, problem.variables()),
        rounding_(Matrix::zeros(1, lanes)) {
    lanes_.reserve(std::size_t(lanes));
    for (Index f = 0; f < lanes; ++f) {
      lanes_.push_back(make_components(work.method, problem, work.components, rotation_error,
                                       work.vectors ? Span{} : vectors_.row_range(f, 1)));
    }
  }

  // `outcomes` is indexed like `folds`.
  void run(std::span<const Fold> folds, Outcome* outcomes, const Stage& stage) {
    const Index size = std::ssize(folds), d = problem_.variables();
    Index rows = 0;
    for (const Fold& fold : folds) rows += std::ssize(fold.left_out);
    const double work = double(rows * d) * double(lanes_[0]->capacity());
    auto resampled = folds[0].weights ? lacking(folds) : std::vector<Moments>();
    parallel_for(size, work, [&](Index f) {
      Moments left_out = resampled.empty() ? Moments(d, problem_.responses())
                                           : std::move(resampled[std::size_t(f)]);
      const Rows removed = folds[std::size_t(f)].left_out;
      if (!removed.empty()) left_out.measure(problem_.data, removed);
      if (!lanes_[std::size_t(f)]->start(removed.empty() && resampled.empty() ? nullptr
                                                                              : &left_out)) {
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
      if (collect_(problem_, folds[std::size_t(f)], *lanes_[std::size_t(f)])) {
        outcomes[f] = Outcome::done;
      }
    });
  }

 private:
  // What each resample has less than the totals. Rows drawn more than once count negatively.
  std::vector<Moments> lacking(std::span<const Fold> folds) const {
    const Matrix weights(std::ssize(folds), problem_.rows());
    std::vector<Moments> sums;
    for (const Fold& fold : folds) {
      std::copy_n(fold.weights, weights.cols, weights.row(std::ssize(sums)));
      sums.emplace_back(problem_.variables(), problem_.responses());
    }
    Moments::measure_each(problem_.data, weights, sums);
    for (const Moments& own : sums) array(own.all) = array(problem_.total.all) - array(own.all);
    return sums;
  }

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
  const Collector& collect_;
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

std::vector<Outcome> FoldRunner::run(const Problem& given, const Collector& collect) const {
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
    Worker worker(work, problem, *product_, rotation_.error, lanes, collect);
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

void refit(const Data& data, const Workload& work, Scaling scaling, const Fold& fold, Route route,
           const Collector& collect) {
  const Matrix weights(1, data.x.rows);
  write_weights(data, fold, weights.data);
  const Problem problem({data.x, data.y, weights.data}, scaling);
  const auto found = make_components(work.method, problem, work.components);
  extract_whole(work.method, problem, route, found, Matrix(found->capacity(), problem.rows()));
  collect(problem, fold, *found);
}

}  // namespace latentfit
