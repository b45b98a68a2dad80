#include "regression/diagnostics.hpp"

#include <cmath>
#include <stdexcept>

#include "linalg/products.hpp"
#include "linalg/sample.hpp"

namespace latentfit {
namespace {

void standardize(const Columns& columns, const Row& factors, Span rows) {
  for (Index i = 0; i < rows.rows; ++i) {
    array(rows, i) =
        (array(rows, i) - columns[Columns::kMean] - columns[Columns::kMeanResidue]) * factors;
  }
}

}  // namespace

Projector::Projector(const Model& model)
    : model_(model),
      factors_(model.x.factors()),
      whitening_(array(model.score_squares, 0).rsqrt()) {}

void Projector::apply(Span rows, Span scores, double* leverage, double* distance) const {
  standardize(model_.x, factors_, rows);
  if (scores.cols > 0) {
    kernels().multiply(source(rows), source(model_.rotations).transposed(), scores, Write::assign);
    kernels().multiply(source(scores), source(model_.loadings), rows, Write::subtract);
  }
  for (Index i = 0; i < rows.rows; ++i) {
    leverage[i] = (array(scores, i) * whitening_).square().sum();
    distance[i] = kernels().weighted_square(rows.row(i), nullptr, rows.cols);
  }
}

Matrix Projector::whitened_sample() const {
  const Span scores = model_.scores;
  const auto rows = sample_rows(
      scores.cols, model_.row_weights.rows > 0 ? model_.row_weights.data : nullptr, kMostNeighbors);
  Matrix whitened(scores.rows, std::ssize(rows));
  for (Index a = 0; a < scores.rows; ++a) {
    for (Index i = 0; i < whitened.cols; ++i)
      whitened(a, i) = scores(a, rows[std::size_t(i)]) * whitening_[a];
  }
  return whitened;
}

XDiagnostics diagnose_x(const Model& model, const Source& x, bool with_residuals) {
  const Index n = x.rows, p = model.x.size(), count = model.components();
  if (x.cols != p) throw std::invalid_argument("X does not have the model's columns");
  XDiagnostics result{Matrix(n, count), Matrix(1, n), Matrix(1, n),
                      with_residuals ? Matrix(n, p) : Matrix()};
  const Projector projector(model);
  const Index step = std::clamp<Index>(kBlock / p / kLine * kLine, kLine, 512);
  parallel_ranges(n, step, double(n * p) * double(2 * count + 8), [&](Index first, Index size) {
    const Matrix buffer(with_residuals ? 0 : size, p);
    const Span block = with_residuals ? result.residuals.row_range(first, size) : Span(buffer);
    load(x, n, first, block);
    projector.apply(block, result.scores.row_range(first, size), result.leverage.data + first,
                    result.distance.data + first);
  });
  return result;
}

YDiagnostics diagnose_y(const Model& model, const Source& y) {
  const Index n = model.scores.cols, m = model.y.size(), count = model.components();
  if (y.rows != n || y.cols != m) throw std::invalid_argument("y is not the model's training y");
  YDiagnostics result{Matrix(n, m), Matrix(n, m), Matrix(1, n)};
  load(y, n, 0, result.residuals);
  standardize(model.y, model.y.factors(), result.residuals);
  if (count > 0) {
    kernels().multiply(source(model.scores).transposed(), source(model.y_loadings),
                       result.residuals, Write::subtract);
  }
  auto residuals = array(result.residuals);
  const Row mean_square = residuals.square().colwise().sum() / double(n - count - 1);
  const Matrix leverage = model.leverage();
  // The residuals of an exact fit are rounding, and have no scale.
  const Row spread = model.y[Columns::kDeviation] / model.y[Columns::kDivisor];
  const Row defined = (mean_square > 1e-22 * spread.square() && mean_square.isFinite())
                          .select(Row::Ones(m), std::nan(""));
  for (Index i = 0; i < n; ++i) {
    result.distance(0, i) = residuals.row(i).square().sum();
    array(result.studentized, i) =
        defined * residuals.row(i) / (mean_square * (1 - leverage(0, i))).sqrt();
    residuals.row(i) *= model.y[Columns::kDivisor];
  }
  return result;
}

}  // namespace latentfit
