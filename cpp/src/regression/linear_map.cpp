#include "regression/linear_map.hpp"

#include <atomic>
#include <cmath>

#include "linalg/products.hpp"

namespace latentfit {

bool LinearMap::apply(const Source& x, Span out) const {
  const Source z = x.shifted(center.data);
  const Index outputs = coefficients.rows;
  if (outputs == 0) return true;
  // `products` has a row per output, and may be the transpose of `result` itself.
  const auto run = [&](const Source& rows, Span products, Span result) {
    multiply(source(coefficients), rows.transposed(), products);
    bool finite = true;
    for (Index k = 0; k < outputs; ++k) {
      for (Index i = 0; i < result.rows; ++i) {
        finite &= std::isfinite(result(i, k) = products(k, i) + offset(0, k));
      }
    }
    return finite;
  };
  if (x.rows == 1) return run(z, {out.data, outputs, 1, 1}, out);

  std::atomic<bool> finite = true;
  const Index step = x.is_row_major() ? std::clamp<Index>(4 * kBlock / x.cols, 4, 1024) : 2048;
  const double work = double(x.rows * x.cols) * double(std::max<Index>(outputs, 4));
  parallel_ranges(x.rows, step, work, [&](Index first, Index count) {
    const Matrix products(outputs, count);
    if (!run(z.row_range(first, count), products, out.row_range(first, count))) finite = false;
  });
  return finite;
}

}  // namespace latentfit
