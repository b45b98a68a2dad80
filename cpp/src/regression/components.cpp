#include "regression/components.hpp"

#include <cmath>

namespace latentfit {
namespace {

// Downdating multiplies relative errors by the total's ratio to what remains.
constexpr double kSmallestRemainder = 1e-3;

}  // namespace

Components::Components(const Problem& problem, Index capacity, RotationError rotation)
    : weights(capacity, problem.variables()),
      y_loadings(capacity, problem.responses()),
      x_vectors(3, problem.variables()),
      y_vectors(4, problem.responses()),
      problem_(problem),
      rotation_(rotation),
      // Rounding errors add up like a random walk along the sums over rows and over columns.
      tolerance_(2 * kEpsilon *
                 (std::sqrt(double(problem.rows())) + std::sqrt(double(problem.variables())))),
      cross_(problem.responses(), problem.variables()),
      per_component_(kPerComponent, capacity) {}

bool Components::start(const Moments* left_out) {
  const Moments& total = problem_.total;
  const double weight = total.weight() - (left_out ? left_out->weight() : 0);
  const double rows = total.count() - (left_out ? left_out->count() : 0);
  count = 0;
  running_ = false;
  reliable_ = true;
  if (!(weight >= kSmallestRemainder * total.weight())) return false;
  weight_ = weight;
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

void Components::finish_scores(Span scores) const {
  for (Index a = 0; a < count; ++a) array(scores, a) -= per_component_(kScoreMeans, a);
}

}  // namespace latentfit
