#include "regression/pls_components.hpp"

#include <cmath>

namespace latentfit {

PlsComponents::PlsComponents(const Problem& problem, Index capacity, RotationError rotation,
                             Span latest)
    : Components(problem, capacity, rotation), links_(capacity, capacity) {
  const Index d = problem.variables(), m = problem.responses();
  const Index history = !latest.data || m > 1 ? capacity : 1, side = std::min(m, d);
  if (history == capacity) rotations = Matrix(history, d);
  loadings = Matrix(history, d);
  work_ = Matrix::zeros(2 * side + m, std::max(side, capacity));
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
      .large_product = multiply,
      .tolerance = tolerance_,
  };
}

bool PlsComponents::start(const Moments* left_out) {
  const bool started = Components::start(left_out);
  state_.total_weight = weight_;
  return started;
}

void PlsComponents::propose(double* u) {
  running_ = running_ && kernels().propose(state_, count, u);
  if (!running_) std::fill_n(u, weights.cols, 0.0);
}

void PlsComponents::absorb(const double* h, double rounding) {
  if (!running_) return;
  const Absorbed step = kernels().absorb(state_, count, h);
  rounding += rotation_.rounding * per_component_(kRotationSquares, count);
  per_component_(kRounding, count) = rounding;
  // A Gram matrix cannot tell the end of the rank from a component that it has lost.
  if (step == Absorbed::exhausted && rounding > 0) reliable_ = false;
  // Beside very heavy rows, what the light ones hold looks like rounding.
  if (step != Absorbed::accepted && problem_.has_uneven_weights) reliable_ = false;
  count += step == Absorbed::accepted;
  running_ = step == Absorbed::accepted && count < limit_;
}

void PlsComponents::observe(Span raw_scores) {
  // For data in cache, a refresh or two costs next to nothing and gains a digit or two.
  if (!running_ || !problem_.is_small()) return;
  const Index a = count - 1, m = cross_.rows, n = problem_.rows();
  const Data& data = problem_.data;
  if (a == 0) {
    residuals_ = copy_of(data.y.transposed());
    squares_then_ = Row::Ones(m);
  }
  bool due = false;
  const Span now = work_.row_range(0, m).col_range(0, 1);
  for (Index k = 0; k < m; ++k) {
    auto left = array(residuals_, k);
    if (a == 0) left = (left - y_vectors(kOffset, k)) * y_vectors(kScale, k);
    left -= y_loadings(a, k) * (array(raw_scores, 0) - per_component_(kScoreMeans, a));
    now(k, 0) = kernels().weighted_square(left.data(), data.weights, n) /
                (y_vectors(kNorm, k) * y_vectors(kNorm, k));
    due |= now(k, 0) < 0.1 * squares_then_[k];
  }
  if (!due) return;
  const Matrix weighted = copy_of(source(residuals_));
  for (Index k = 0; k < m; ++k) {
    squares_then_[k] = now(k, 0);
    if (data.weights) array(weighted, k) *= array(data.weights, n);
  }
  multiply(source(weighted), data.x, cross_);
  for (Index k = 0; k < m; ++k) {
    array(cross_, k) = (array(cross_, k) - array(weighted, k).sum() * array(x_vectors, kOffset)) *
                       array(x_vectors, kScale);
  }
}

void PlsComponents::deflate(Span scores, const Stage& stage) {
  const Data& data = problem_.data;
  const Index n = problem_.rows(), d = weights.cols, m = cross_.rows;
  const Matrix e = copy_of(data.x), f = copy_of(data.y.transposed()), weighted(m + 1, n), u(1, d);
  for (Index i = 0; i < n; ++i) {
    array(e, i) = (array(e, i) - array(x_vectors, kOffset)) * array(x_vectors, kScale);
  }
  for (Index k = 0; k < m; ++k)
    array(f, k) = (array(f, k) - y_vectors(kOffset, k)) * y_vectors(kScale, k);
  const Row w = data.weights ? Row(array(data.weights, n)) : Row(Row::Ones(n));
  const Span weighted_t = weighted.row_range(m, 1);
  for (; count < limit_; ++count, stage.advance(1)) {
    for (Index k = 0; k < m; ++k) array(weighted, k) = w * array(f, k);
    multiply(source(weighted.row_range(0, m)), source(e), cross_);
    if (!kernels().propose(state_, count, u.data)) break;
    const Span t = scores.row_range(count, 1), p = loadings.row_range(count, 1);
    multiply(source(weights.row_range(count, 1)), source(e).transposed(), t);
    array(weighted_t, 0) = w * array(t, 0);
    const double tt = per_component_(kScoreSquares, count) = (array(weighted_t) * array(t)).sum();
    const double rounding =
        tolerance_ * std::sqrt(kernels().weighted_square(u.data, state_.spread, d));
    bool covaries = false;
    for (Index k = 0; k < m; ++k) {
      const double covariance = (array(weighted_t, 0) * array(f, k)).sum();
      const double left = std::sqrt((array(weighted, k) * array(f, k)).sum());
      covaries |= std::abs(covariance) > rounding * left && left > tolerance_ * y_vectors(kNorm, k);
      y_loadings(count, k) = covariance / tt;
    }
    if (!covaries ||
        !(tt > rounding * rounding + kernels().weighted_square(u.data, state_.noise, d)))
      break;
    per_component_(kScoreMeans, count) = (array(u, 0) * array(x_vectors, kOffset)).sum();
    array(weighted_t) /= tt;
    multiply(source(weighted_t), source(e), p);
    kernels().multiply(source(t).transposed(), source(p), e, Write::subtract);
    for (Index k = 0; k < m; ++k) array(f, k) -= y_loadings(count, k) * array(t, 0);
  }
  running_ = false;
}

Source PlsComponents::directions() {
  if (rotations.rows >= count) return source(rotations.row_range(0, count));
  for (Index a = 0; a < count; ++a) array(weights, a) *= array(x_vectors, kScale);
  return source(weights.row_range(0, count));
}

void PlsComponents::finish_scores(Span scores) const {
  // Without the rotations, scores are built from those of D W as the rotations were.
  for (Index a = 1; a < count && rotations.rows < count; ++a) {
    array(scores, a) -= links_(a, a - 1) * array(scores, a - 1);
  }
  Components::finish_scores(scores);
}

double PlsComponents::error(const double* reach) const {
  if (!reliable_) return std::numeric_limits<double>::infinity();
  // A perturbation e of S moves the prediction for scores t by sum_a (t_a / tt_a) u_a'e, and a
  // perturbation E of X'X acts as e = E b, where b = sum_a u_a q_a. Here u_a'e is about epsilon
  // |y| spread_a, and u_a'E u_b about epsilon sqrt(rounding_a rounding_b).
  const double root_weight = std::sqrt(weight_);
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

}  // namespace latentfit
