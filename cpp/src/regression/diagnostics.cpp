#include "regression/diagnostics.hpp"

#include <cmath>
#include <stdexcept>

#include "linalg/products.hpp"

namespace latentfit {
namespace {

// Writes rows of z in the model's standardised units. A constant column counts for nothing.
void standardize(const Columns& columns, const Source& z, Span out) {
  load(z.shifted(columns.values.row(Columns::kMean)), z.rows, 0, out);
  const Row factor =
      (columns[Columns::kDeviation] > 0).select(columns[Columns::kDivisor].inverse(), 0.0);
  for (Index i = 0; i < out.rows; ++i) {
    array(out, i) = (array(out, i) - columns[Columns::kMeanResidue]) * factor;
  }
}

}  // namespace

XDiagnostics diagnose_x(const Model& model, const Source& x, bool with_residuals) {
  const Index n = x.rows, p = model.x.size(), count = model.components();
  if (x.cols != p) throw std::invalid_argument("X does not have the model's columns");
  XDiagnostics result{Matrix(n, count), Matrix(1, n), Matrix(1, n),
                      with_residuals ? Matrix(n, p) : Matrix()};
  const Index step = std::clamp<Index>(kBlock / p / kLine * kLine, kLine, 512);
  parallel_ranges(n, step, double(n * p) * double(2 * count + 8), [&](Index first, Index size) {
    const Matrix buffer(with_residuals ? 0 : size, p);
    const Span block = with_residuals ? result.residuals.row_range(first, size) : Span(buffer);
    const Span scores = result.scores.row_range(first, size);
    standardize(model.x, x.row_range(first, size), block);
    if (count > 0) {
      multiply(source(block), source(model.rotations).transposed(), scores);
      multiply(source(scores), source(model.loadings), block, Write::subtract);
    }
    for (Index i = 0; i < size; ++i) {
      result.leverage(0, first + i) =
          (array(scores, i).square() / array(model.score_squares, 0)).sum();
      result.distance(0, first + i) = kernels().weighted_square(block.row(i), nullptr, p);
    }
  });
  return result;
}

YDiagnostics diagnose_y(const Model& model, const Source& y) {
  const Index n = model.scores.cols, m = model.y.size(), count = model.components();
  if (y.rows != n || y.cols != m) throw std::invalid_argument("y is not the model's training y");
  YDiagnostics result{Matrix(n, m), Matrix(n, m), Matrix(1, n)};
  standardize(model.y, y, result.residuals);
  if (count > 0) {
    kernels().multiply(source(model.scores).transposed(), source(model.y_loadings),
                       result.residuals, Write::subtract);
  }
  auto residuals = array(result.residuals);
  const Row mean_square = residuals.square().colwise().sum() / double(n - count - 1);
  const Matrix leverage = model.leverage();
  // With no degrees of freedom left, the residuals are rounding and have no scale.
  const double defined = n - count > 1 ? 1 : std::numeric_limits<double>::quiet_NaN();
  for (Index i = 0; i < n; ++i) {
    result.distance(0, i) = residuals.row(i).square().sum();
    array(result.studentized, i) =
        defined * residuals.row(i) / (mean_square * (1 - leverage(0, i))).sqrt();
    residuals.row(i) *= model.y[Columns::kDivisor];
  }
  return result;
}

}  // namespace latentfit
