#include "linalg/factors.hpp"

#include <cmath>

#include "linalg/gram.hpp"

namespace latentfit {
namespace {

// In epsilons, what the diagonal is raised by: more than the rounding that could make it
// indefinite.
constexpr double kJitter = 64;

}  // namespace

bool cholesky(Span a) {
  constexpr Index panel = 24;
  for (Index first = 0; first < a.rows; first += panel) {
    const Index count = std::min(panel, a.rows - first), width = a.cols - first;
    const Span rows = a.row_range(first, count), above = a.row_range(0, first);
    if (first > 0) {
      const Matrix left = copy_of(source(above.col_range(first, count)).transposed());
      multiply(source(left), source(above.col_range(first, width)), rows.col_range(first, width),
               Write::subtract);
      array(rows.col_range(0, first)) = 0;
    }
    if (!kernels().cholesky_panel(rows.col_range(first, width))) return false;
  }
  return true;
}

Matrix triangular_factor(const Source& z, const double* weights) {
  const Index size = z.cols, height = std::min(z.rows, std::max(size, 4 * kBlock / size));
  const Index step = z.rows >= 32 * size ? ceil_div(z.rows, 4) : z.rows;
  const Matrix parts(ceil_div(z.rows, step) * size, size);
  const Stage stage("factorising", z.rows);
  parallel_ranges(z.rows, step, double(z.rows * size * size), [&](Index begin, Index count) {
    const Matrix stack = Matrix::zeros(size + height, size);
    for (Index first = begin; first < begin + count; first += height) {
      const Span block = stack.row_range(size, std::min(height, begin + count - first));
      load(z, z.rows, first, block);
      for (Index i = 0; weights && i < block.rows; ++i) {
        array(block, i) *= std::sqrt(weights[first + i]);
      }
      kernels().triangularize(stack.row_range(0, size + block.rows));
      stage.advance(block.rows);
    }
    array(parts.row_range(begin / step * size, size)) = array(stack.row_range(0, size));
  });
  if (parts.rows > size) kernels().triangularize(parts);
  return copy_of(source(parts.row_range(0, size)));
}

Coordinates row_coordinates(const Source& z, Index depth, double ratio) {
  const Source columns = z.transposed();
  const Matrix head = find_head(columns, nullptr, depth, ratio);
  const Matrix factor = gram(columns, columns.rows, nullptr, head);
  double tail = 0;
  for (Index i = head.rows; i < factor.rows; ++i) tail += factor(i, i) / double(z.rows);
  const Matrix diagonal(1, factor.rows);
  for (Index i = 0; i < factor.rows; ++i) {
    diagonal(0, i) = factor(i, i);
    factor(i, i) += kJitter * kEpsilon * std::max(factor(i, i), tail);
  }
  if (!cholesky(factor)) return {};
  // Rounding in the head is harmless only while its directions are well apart.
  for (Index i = 0; i < head.rows; ++i) {
    if (diagonal(0, i) > 1e3 * factor(i, i) * factor(i, i)) return {};
  }

  // Peeling and centring account for head.rows + 1 pivots that are little but jitter. Any more
  // mean that rows depend on each other, and only then is the jitter a direction of C.
  Index empty = 0;
  for (Index i = head.rows; i < factor.rows; ++i) {
    empty += factor(i, i) * factor(i, i) < 1e-7 * std::max(diagonal(0, i), tail);
  }
  const double jitter = empty > head.rows + 1 ? tail * kJitter : 0;

  // C = [V' I] R'.
  const Source lower = source(factor).transposed();
  Matrix rows = copy_of(lower.row_range(head.rows, z.rows));
  if (head.rows > 0) {
    multiply(source(copy_of(source(head).transposed())),
             lower.row_range(0, head.rows).col_range(0, head.rows), rows.col_range(0, head.rows),
             Write::add);
  }
  return {std::move(rows), head.rows, {tail * (double(z.rows) + kJitter), jitter}};
}

}  // namespace latentfit
