#include "path/inner_regression.hpp"

#include <cmath>

#include "path/dense.hpp"

namespace latentfit::path {
namespace {

// Rows of InnerRegression::vectors_.
enum { kCross, kOnes, kZeros, kSpread, kNoise, kProposed, kProduct, kVectors };

}  // namespace

InnerRegression::InnerRegression(Index variables, Index capacity)
    : weights(capacity, variables),
      rotations(capacity, variables),
      loadings(capacity, variables),
      vectors_(Matrix::zeros(kVectors, variables)),
      y_loadings_(capacity, 1),
      links_(capacity, capacity),
      work_(Matrix::zeros(3, capacity)),
      per_component_(4, capacity) {
  array(vectors_, kOnes) = 1;
}

void InnerRegression::fit(Span matrix, const double* c) {
  const Index size = matrix.rows;
  const double rounding = 4 * kEpsilon * std::sqrt(double(size));
  for (Index j = 0; j < size; ++j) {
    vectors_(kCross, j) = c[j];
    vectors_(kSpread, j) = matrix(j, j);
    vectors_(kNoise, j) = 16 * rounding * matrix(j, j);
  }
  const Recurrence state{
      .cross = vectors_.row_range(kCross, 1),
      .weights = weights,
      .rotations = rotations,
      .loadings = loadings,
      .y_loadings = y_loadings_,
      .links = links_,
      .work = work_,
      .score_squares = per_component_.row(0),
      .rotation_squares = per_component_.row(3),
      .score_means = per_component_.row(1),
      .score_spreads = per_component_.row(2),
      .scale = vectors_.row(kOnes),
      .offset = vectors_.row(kZeros),
      .spread = vectors_.row(kSpread),
      .noise = vectors_.row(kNoise),
      .y_norms = vectors_.row(kOnes),
      .largest_noise = array(vectors_, kNoise).maxCoeff(),
      .total_weight = 1,
      .large_product = multiply,
      .tolerance = rounding,
  };
  double *u = vectors_.row(kProposed), *h = vectors_.row(kProduct);
  for (count = 0; count < weights.rows && kernels().propose(state, count, u); ++count) {
    combine_rows(u, matrix, h);
    if (kernels().absorb(state, count, h) != Absorbed::accepted) break;
  }
}

void InnerRegression::coefficients(Index components, double* out) const {
  std::fill_n(out, weights.cols, 0.0);
  for (Index a = 0; a < std::min(count, components); ++a) {
    for (Index j = 0; j < weights.cols; ++j) out[j] += y_loading(a) * rotations(a, j);
  }
}

}  // namespace latentfit::path
