#include "regression/components.hpp"

#include <cmath>
#include <utility>

namespace latentfit {
namespace {

// Downdating multiplies relative errors by the total's ratio to what remains.
constexpr double kSmallestRemainder = 1e-3;

// Rows of Components::per_component_.
enum { kScoreSquares, kRotationSquares, kScoreMeans, kScoreSpreads, kRounding, kPerComponent };

}  // namespace

Components::Components(const Problem& problem, Index capacity, Span latest, RotationError rotation)
    : problem_(problem), rotation_(rotation) {
  const Index d = problem.variables(), m = problem.responses();
  const Index history = !latest.data || m > 1 ? capacity : 1, side = std::min(m, d);
  weights = Matrix(capacity, d);
  if (history == capacity) rotations = Matrix(history, d);
  loadings = Matrix(history, d);
  y_loadings = Matrix(capacity, m);
  x_vectors = Matrix(3, d);
  y_vectors = Matrix(4, m);
  cross_ = Matrix(m, d);
  links_ = Matrix(capacity, capacity);
  work_ = Matrix::zeros(2 * side + m, std::max(side, capacity));
  per_component_ = Matrix(kPerComponent, capacity);
  state_ = {
      .cross = cross_,
      .weights = weights,
      .rotations = history == capacity ? rotations : latest,
      .loadings = loadings,
      .y_loadings = y_loadings,
      .links = links_,
      .work = work_,
      .score_squares = per_component_.row(kScoreSquares),
      .rotation_squares = per_component_.row(kRotationSquares),
      .score_means = per_component_.row(kScoreMeans),
      .score_spreads = per_component_.row(kScoreSpreads),
      .scale = x_vectors.row(kScale),
      .offset = x_vectors.row(kOffset),
      .spread = problem.total.x().data,
      .noise = problem.x_noise(),
      .y_norms = y_vectors.row(kNorm),
      .largest_noise = array(problem.x_noise(), d).maxCoeff(),
      .total_weight = 0,
      // Rounding errors add up like a random walk along the sums over rows and over columns.
      .tolerance = 2 * kEpsilon * (std::sqrt(double(problem.rows())) + std::sqrt(double(d))),
  };
}

bool Components::start(const Moments* left_out) {
  const Moments& total = problem_.total;
  const double weight = total.weight() - (left_out ? left_out->weight() : 0);
  const double rows = total.count() - (left_out ? left_out->count() : 0);
  count = 0;
  running_ = false;
  reliable_ = true;
  if (!(weight >= kSmallestRemainder * total.weight())) return false;
  state_.total_weight = weight;
  degrees_of_freedom = variance_divisor(weight, rows);
  limit_ = std::min({weights.rows, Index(rows) - 1, problem_.variables()});

  const auto standardize = [&](Span sums, Span removed, const double* noise, bool scaled,
                               Span out) {
    return kernels().standardize({sums, removed, noise, weight, degrees_of_freedom, scaled, out});
  };
  const Span x_removed = left_out ? left_out->x() : Span{};
  // A rotated column means nothing by itself: it may be tiny, or belong to a single row.
  const double* x_noise = problem_.is_rotated ? nullptr : problem_.x_noise();
  const Remainder x =
      standardize(total.x(), x_removed, x_noise, problem_.scaling != Scaling::none, x_vectors);
  const Remainder y = standardize(total.y(), left_out ? left_out->y() : Span{}, problem_.y_noise(),
                                  problem_.scaling == Scaling::xy, y_vectors);
  const double remainder = std::min(problem_.is_rotated ? x.overall / 10 : x.smallest, y.smallest);
  if (left_out && remainder < kSmallestRemainder) return false;

  for (Index k = 0; k < cross_.rows; ++k) {
    const double scale = y_vectors(kScale, k), mean = weight * y_vectors(kOffset, k);
    y_vectors(kNorm, k) = scale * std::sqrt(total.y()(0, k));
    auto cross = array(cross_, k);
    cross = array(total.x(), k + 2) - mean * array(x_vectors, kOffset);
    if (left_out) cross -= array(x_removed, k + 2);
    cross *= scale * array(x_vectors, kScale);
  }
  running_ = limit_ > 0;
  return true;
}

void Components::propose(double* u) {
  running_ = running_ && kernels().propose(state_, count, u);
  if (!running_) std::fill_n(u, weights.cols, 0.0);
}

void Components::absorb(const double* h, double rounding) {
  if (!running_) return;
  const Step step = kernels().absorb(state_, count, h);
  rounding += rotation_.rounding * per_component_(kRotationSquares, count);
  per_component_(kRounding, count) = rounding;
  // A Gram matrix cannot tell the end of the rank from a component that it has lost.
  if (step == Step::exhausted && rounding > 0) reliable_ = false;
  count += step == Step::accepted;
  running_ = step == Step::accepted && count < limit_;
}

void Components::refresh(Residuals& residuals, Span raw_scores) {
  if (!running_) return;
  const Index a = count - 1, m = cross_.rows, n = problem_.rows();
  const Data& data = problem_.data;
  if (a == 0) {
    residuals.values = copy_of(data.y.transposed());
    residuals.squares_then = Row::Ones(m);
  }
  bool due = false;
  const Span now = work_.row_range(0, m).col_range(0, 1);
  for (Index k = 0; k < m; ++k) {
    auto left = array(residuals.values, k);
    if (a == 0) left = (left - y_vectors(kOffset, k)) * y_vectors(kScale, k);
    left -= y_loadings(a, k) * (array(raw_scores, 0) - per_component_(kScoreMeans, a));
    now(k, 0) = kernels().weighted_square(left.data(), data.weights, n) /
                (y_vectors(kNorm, k) * y_vectors(kNorm, k));
    due |= now(k, 0) < residuals.drop * residuals.squares_then[k];
  }
  if (!due) return;
  const Matrix weighted = copy_of(source(residuals.values));
  for (Index k = 0; k < m; ++k) {
    residuals.squares_then[k] = now(k, 0);
    if (data.weights) array(weighted, k) *= array(data.weights, n);
  }
  multiply(source(weighted), data.x, cross_);
  for (Index k = 0; k < m; ++k) {
    array(cross_, k) = (array(cross_, k) - array(weighted, k).sum() * array(x_vectors, kOffset)) *
                       array(x_vectors, kScale);
  }
}

Source Components::directions() {
  if (rotations.rows >= count) return source(rotations.row_range(0, count));
  for (Index a = 0; a < count; ++a) array(weights, a) *= array(x_vectors, kScale);
  return source(weights.row_range(0, count));
}

void Components::finish_scores(Span scores) const {
  // Without the rotations, scores are built from those of D W as the rotations were.
  for (Index a = 1; a < count && rotations.rows < count; ++a) {
    array(scores, a) -= links_(a, a - 1) * array(scores, a - 1);
  }
  for (Index a = 0; a < count; ++a) array(scores, a) -= per_component_(kScoreMeans, a);
}

double Components::error(const double* reach) const {
  if (!reliable_) return std::numeric_limits<double>::infinity();
  // A perturbation e of S moves the prediction for scores t by sum_a (t_a / tt_a) u_a'e, and a
  // perturbation E of X'X acts as e = E b, where b = sum_a u_a q_a. Here u_a'e is about epsilon
  // |y| spread_a, and u_a'E u_b about epsilon sqrt(rounding_a rounding_b).
  const double root_weight = std::sqrt(state_.total_weight);
  double by_cross = 0, by_gram = 0, solution = 0;
  for (Index a = 0; a < count; ++a) {
    const double typical = 3 * std::sqrt(score_squares(a)) / root_weight;
    const double gain = std::max(typical, reach ? reach[a] : 0) / score_squares(a) * root_weight;
    by_cross += per_component_(kScoreSpreads, a) * gain;
    by_gram += std::sqrt(per_component_(kRounding, a)) * gain;
  }
  for (Index k = 0; k < y_loadings.cols && by_gram > 0; ++k) {
    if (y_vectors(kNorm, k) == 0) continue;
    double size = 0;
    for (Index a = 0; a < count; ++a) {
      size += std::sqrt(per_component_(kRounding, a)) * std::abs(y_loadings(a, k));
    }
    solution = std::max(solution, size / y_vectors(kNorm, k));
  }
  // Where rows repeat, the jitter lets the residual F into S with squared length jitter |F|^2, and
  // that changes a component in proportion to its share of |S|^2, which is large near convergence.
  double by_jitter = 0;
  if (rotation_.jitter > 0) {
    const double total = (array(y_vectors, kSquares) * array(y_vectors, kScale).square()).sum();
    double left = total;
    for (Index a = 0; a < count; ++a) {
      const double explained = score_squares(a) * array(y_loadings, a).square().sum();
      by_jitter += 10 * rotation_.jitter * std::abs(left) * per_component_(kRotationSquares, a) /
                   (score_squares(a) * std::sqrt(explained * total));
      left -= explained;
    }
  }
  return kEpsilon * (by_cross + by_gram * solution + by_jitter);
}

void extract(const Operator& product, std::span<Components> folds, Block block, const Stage& stage,
             Span scores, Residuals* residuals) {
  const Index capacity = folds[0].weights.rows, lanes = std::ssize(folds);
  const double work = 8.0 * double(lanes * capacity * block.u.cols);
  Index reported = 0;
  for (Index a = 0; a < capacity; ++a) {
    parallel_for(lanes, work, [&](Index f) { folds[std::size_t(f)].propose(block.u.row(f)); });
    if (std::ranges::none_of(folds, &Components::is_running)) break;
    if (scores.data) block.scores = scores.row_range(a, 1);
    block.component = a;
    product.apply(block);
    parallel_for(lanes, work,
                 [&](Index f) { folds[std::size_t(f)].absorb(block.h.row(f), block.rounding[f]); });
    if (residuals) folds[0].refresh(*residuals, block.scores);
    // Counting is too dear for the quickest steps, which take well under a microsecond.
    if (product.is_quick() && a % 32 != 31) continue;
    stage.advance(lanes * (a + 1 - std::exchange(reported, a + 1)));
  }
  stage.advance(lanes * (capacity - reported));
}

Route extract_whole(const Problem& problem, Route route, Components& found, Span scores) {
  const Index capacity = found.weights.rows;
  const Matrix vectors(2, problem.variables());
  const Fold whole;
  for (;;) {
    const bool careful = route.product == Product::residuals;
    const auto product = make_operator(route.product, problem, {&whole, 1}, capacity);
    // For data in cache, a refresh or two costs next to nothing and gains a digit or two.
    const bool refreshed = careful || (product->gives_scores() && problem.is_small());
    Residuals residuals{.drop = careful ? 2 : 0.1};
    const Stage stage("fitting", capacity);
    double rounding = 0;
    found.start(nullptr);
    extract(*product, {&found, 1},
            {{&whole, 1}, vectors.row_range(0, 1), vectors.row_range(1, 1), &rounding, {}}, stage,
            product->gives_scores() ? scores : Span{}, refreshed ? &residuals : nullptr);
    if (careful || found.error(nullptr) <= kAcceptedError) {
      if (!product->gives_scores()) {
        multiply(found.directions(), problem.data.x.transposed(), scores.row_range(0, found.count));
      }
      found.finish_scores(scores);
      return route;
    }
    route = {route.is_stable() ? Product::residuals : Product::data};
  }
}

}  // namespace latentfit
