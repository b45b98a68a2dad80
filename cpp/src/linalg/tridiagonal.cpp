#include "linalg/tridiagonal.hpp"

#include <cmath>

#include "linalg/products.hpp"

namespace latentfit {
namespace {

constexpr Index kPanel = 48;

// Overwrites x by v, where I - factor v v' maps x to (image, 0, ..., 0), and returns the factor.
double make_reflection(double* x, Index size, double& image) {
  auto rest = Row::Map(x + 1, size - 1);
  const double largest = size > 1 ? rest.abs().maxCoeff() : 0, first = x[0];
  image = first;
  x[0] = 1;
  if (!(largest > 1e-300)) return 0;
  // Entries are already squares of the data, so squaring them again could overflow.
  const double length = largest * std::sqrt((rest * (1 / largest)).square().sum());
  image = -std::copysign(std::hypot(first, length), first);
  rest *= 1 / (first - image);
  return (image - first) / image;
}

}  // namespace

Tridiagonal::Tridiagonal(Span a) : bands(Matrix::zeros(2, a.rows)), reflections_(a) {
  const Index size = a.rows, end = round_up(size, kLine);
  const Matrix vectors = Matrix::zeros(5, end);
  double *v = vectors.row(0), *w = vectors.row(1), *x = vectors.row(2), *y = vectors.row(3);
  double* factors = vectors.row(4);
  const Stage stage("rotating", size);
  for (Index j = 0; j < size; ++j) {
    // The update v w' + w v' is still owed to rows j onwards. This row is needed first.
    const Index rest = size - j - 1;
    Row::Map(&a(j, j), rest + 1) -= v[j] * array(w + j, rest + 1) + w[j] * array(v + j, rest + 1);
    bands(0, j) = a(j, j);
    std::fill_n(a.row(j), j + 1, 0.0);
    if (rest == 0) break;
    v[j] = w[j] = 0;
    factors[j] = make_reflection(&a(j, j + 1), rest, bands(1, j + 1));
    std::copy_n(a.row(j), size, x);

    const Index first = (j + 1) / kLine * kLine, height = end - first;
    sum_in_parts(height, 4, 2.0 * double(height * height), as_row(y, end),
                 [&](Index begin, Index count, Span sums) {
                   // The triangle's rows shorten, so parts of equal area start ever further apart.
                   const auto edge = [&](Index i) {
                     const double below = std::sqrt(1 - double(i) / double(height));
                     return end - Index(below * double(height / kLine) + 0.5) * kLine;
                   };
                   kernels().symmetric_sweep(a, edge(begin), edge(begin + count), v, w, x,
                                             sums.data);
                 });
    const auto product = array(y + j + 1, rest), reflection = array(x + j + 1, rest);
    const double along = 0.5 * factors[j] * (product * reflection).sum();
    Row::Map(w + j + 1, rest) = factors[j] * (product - along * reflection);
    std::swap(v, x);
    stage.advance(1);
  }
  merge_reflections(factors);
}

void Tridiagonal::merge_reflections(const double* factors) {
  const Index size = reflections_.rows;
  merged_.resize(std::size_t(ceil_div(size, kPanel)));
  parallel_ranges(size, kPanel, double(size * size * kPanel), [&](Index first, Index count) {
    const Source panel =
        source(reflections_.row_range(first, count).col_range(first, size - first));
    const Matrix overlaps(count, count);
    multiply(panel, panel.transposed(), overlaps);
    Matrix merged = Matrix::zeros(count, count);
    for (Index c = 0; c < count; ++c) {
      merged(c, c) = factors[first + c];
      for (Index r = 0; r < c; ++r) {
        merged(r, c) =
            -merged(c, c) * (array(&merged(r, r), c - r) * array(&overlaps(c, r), c - r)).sum();
      }
    }
    merged_[std::size_t(first / kPanel)] = std::move(merged);
  });
}

void Tridiagonal::rotate(Span rows) const {
  const Index size = reflections_.rows;
  const Stage stage("rotating", rows.rows);
  parallel_ranges(rows.rows, 48, double(rows.rows * size * size), [&](Index begin, Index height) {
    const Matrix along(2 * height, kPanel);
    for (Index first = 0; first < size; first += kPanel) {
      const Matrix& merged = merged_[std::size_t(first / kPanel)];
      const Source panel =
          source(reflections_.row_range(first, merged.rows).col_range(first, size - first));
      const Span block = rows.row_range(begin, height).col_range(first, size - first);
      const Span raw = along.row_range(0, height).col_range(0, merged.rows);
      const Span mixed = along.row_range(height, height).col_range(0, merged.rows);
      multiply(source(block), panel.transposed(), raw);
      multiply(source(raw), source(merged), mixed);
      multiply(source(mixed), panel, block, Write::subtract);
    }
    stage.advance(height);
  });
}

}  // namespace latentfit
