#include "regression/model.hpp"

#include <stdexcept>

#include "linalg/products.hpp"

namespace latentfit {
namespace {

// Turns directions in standardised units into a map from original units.
LinearMap map_from(const Columns& x, Matrix directions) {
  Matrix offset(1, directions.rows);
  for (Index k = 0; k < directions.rows; ++k) {
    array(directions, k) /= x[Columns::kDivisor];
    offset(0, k) = -(array(directions, k) * x[Columns::kMeanResidue]).sum();
  }
  return {copy_of(source(x.values.row_range(Columns::kMean, 1))), std::move(directions),
          std::move(offset)};
}

// Each column's sum of squares in standardised units.
Row squares_of(const Columns& columns, double degrees_of_freedom) {
  return (columns[Columns::kDeviation] / columns[Columns::kDivisor]).square() * degrees_of_freedom;
}

}  // namespace

void Model::keep(Index count) {
  weights.rows = rotations.rows = loadings.rows = y_loadings.rows = scores.rows = count;
  score_squares.cols = count;
}

void Model::check() const {
  const auto is = [](const Matrix& a, Index rows, Index cols) {
    return a.rows == rows && a.cols == cols;
  };
  const Index count = components(), p = x.size(), m = y.size(), n = scores.cols;
  if (p < 1 || m < 1 || !is(x.values, Columns::kRows, p) || !is(y.values, Columns::kRows, m) ||
      !is(weights, count, p) || !is(rotations, count, p) || !is(loadings, count, p) ||
      !is(y_loadings, count, m) || !is(scores, count, n) || !is(score_squares, 1, count) ||
      !(row_weights.rows == 0 || is(row_weights, 1, n))) {
    throw std::invalid_argument("the model's arrays have shapes that do not belong together");
  }
}

LinearMap Model::predictor(Index count) const {
  count = std::min(count, components());
  Matrix directions = Matrix::zeros(y.size(), x.size());
  if (count > 0) {
    const Matrix factors = copy_of(source(y_loadings.row_range(0, count)).transposed());
    for (Index k = 0; k < y.size(); ++k) array(factors, k) *= y[Columns::kDivisor][k];
    multiply(source(factors), source(rotations.row_range(0, count)), directions);
  }
  LinearMap map = map_from(x, std::move(directions));
  array(map.offset, 0) = y[Columns::kMean] + (y[Columns::kMeanResidue] + array(map.offset, 0));
  return map;
}

LinearMap Model::scorer(Index count) const {
  return map_from(x, copy_of(source(rotations.row_range(0, std::min(count, components())))));
}

Matrix Model::leverage() const {
  Matrix result = Matrix::zeros(1, scores.cols);
  for (Index a = 0; a < components(); ++a) {
    array(result, 0) += array(scores, a).square() * (1 / score_squares(0, a));
  }
  if (row_weights.rows > 0) array(result, 0) *= array(row_weights, 0);
  return result;
}

void write_vip(Span weights, Span y_loadings, const double* score_squares, Index varying,
               Span out) {
  array(out) = 0;
  double total = 0;
  for (Index a = 0; a < weights.rows; ++a) {
    const double explained = (array(y_loadings, a) * std::sqrt(score_squares[a])).square().sum();
    array(out, 0) += explained * array(weights, a).square();
    total += explained;
  }
  if (total > 0) array(out, 0) = (array(out, 0) * (double(varying) / total)).sqrt();
}

Matrix Model::vip() const {
  Matrix result(1, x.size());
  write_vip(weights, y_loadings, score_squares.data, (x[Columns::kDeviation] > 0).count(), result);
  return result;
}

Matrix Model::selectivity_ratio() const {
  // With t = T q, Z't = P diag(t_a't_a) q, so X is not needed.
  Matrix result = Matrix::zeros(y.size(), x.size());
  const Matrix along(1, components());
  const Row totals = squares_of(x, degrees_of_freedom);
  for (Index k = 0; k < y.size() && components() > 0; ++k) {
    const Row q = array(y_loadings).col(k).transpose();
    const double length = (q * array(score_squares, 0).sqrt()).matrix().stableNorm();
    if (length == 0) continue;
    array(along, 0) = q / length * array(score_squares, 0);
    multiply(source(along), source(loadings), result.row_range(k, 1));
    const Row explained = array(result, k).square();
    array(result, k) =
        (totals > 0).select(explained / (totals - explained).max(kEpsilon * totals), 0.0);
  }
  return result;
}

Matrix Model::x_explained() const {
  Matrix result(1, components());
  const double total = squares_of(x, degrees_of_freedom).sum();
  for (Index a = 0; a < components(); ++a) {
    result(0, a) = score_squares(0, a) / total * array(loadings, a).square().sum();
  }
  return result;
}

Matrix Model::y_explained() const {
  Matrix result(components(), y.size());
  const Row totals = squares_of(y, degrees_of_freedom);
  for (Index a = 0; a < components(); ++a) {
    const Row explained = (array(y_loadings, a) * std::sqrt(score_squares(0, a))).square();
    array(result, a) = (totals > 0).select(explained / totals, 0.0);
  }
  return result;
}

}  // namespace latentfit
