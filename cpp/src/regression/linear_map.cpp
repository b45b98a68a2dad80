#include "regression/linear_map.hpp"

#include <atomic>
#include <cmath>

#include "linalg/products.hpp"

namespace latentfit {

namespace {

// `products` has a row per output, and may be the transpose of `out` itself.
bool add_offsets(Span products, const double* offset, Span out) {
  bool finite = true;
  for (Index k = 0; k < out.cols; ++k) {
    for (Index i = 0; i < out.rows; ++i)
      finite &= std::isfinite(out(i, k) = products(k, i) + offset[k]);
  }
  return finite;
}

}  // namespace

bool LinearMap::apply_one(const Source& x, double* out) const {
  const Span products{out, coefficients.rows, 1, 1};
  kernels().multiply(source(coefficients), x.shifted(center.data).transposed(), products,
                     Write::assign);
  return add_offsets(products, offset.data, as_row(out, coefficients.rows));
}

bool LinearMap::apply(const Source& x, Span out) const {
  const Index outputs = coefficients.rows;
  if (outputs == 0) return true;
  if (x.rows == 1 && x.has_plain_rows()) return apply_one(x, out.data);
  std::atomic<bool> finite = true;
  const Index step = x.is_row_major() ? std::clamp<Index>(4 * kBlock / x.cols, 4, 1024) : 2048;
  const double work = double(x.rows * x.cols) * double(std::max<Index>(outputs, 4));
  parallel_ranges(x.rows, step, work, [&](Index first, Index count) {
    const Matrix products(outputs, count);
    multiply(source(coefficients), x.shifted(center.data).row_range(first, count).transposed(),
             products);
    if (!add_offsets(products, offset.data, out.row_range(first, count))) finite = false;
  });
  return finite;
}

}  // namespace latentfit
