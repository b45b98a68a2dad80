// The inner loops of reducing a symmetric matrix to tridiagonal form, and of using the result.
#pragma once

#include "kernels/simd.hpp"

namespace latentfit::LF_ISA {

inline void symmetric_sweep(const Span a, Index first, Index last, const double* v, const double* w,
                            const double* x, double* y) {
  const Index end = round_up(a.cols, kLine);
  for (Index i = first; i < last; i += 4) {
    Pack sums[4], minus_v[4], minus_w[4], by[4];
    LF_UNROLL for (int r = 0; r < 4; ++r) {
      sums[r] = splat(0);
      minus_v[r] = splat(-v[i + r]);
      minus_w[r] = splat(-w[i + r]);
      by[r] = splat(x[i + r]);
    }
    // Returns what these rows' mirror images add to y[j...].
    const auto update = [&](Index j) {
      const Pack vj = get(v + j), wj = get(w + j), xj = get(x + j);
      Pack mirrored = get(y + j);
      LF_UNROLL for (int r = 0; r < 4; ++r) {
        double* at = a.row(i + r) + j;
        const Pack value = madd(minus_v[r], wj, madd(minus_w[r], vj, get(at)));
        put(at, value);
        sums[r] = madd(value, xj, sums[r]);
        mirrored = madd(value, by[r], mirrored);
      }
      return mirrored;
    };
    const Index block = i / kLine * kLine;
    for (Index j = block; j < block + kLine; j += kLanes) update(j);
    for (Index j = block + kLine; j < end; j += kLanes) put(y + j, update(j));
    double totals[4];
    sum4(sums[0], sums[1], sums[2], sums[3], totals);
    for (int r = 0; r < 4; ++r) y[i + r] += totals[r];
  }
}

inline void tridiagonal_product(const double* diagonal, const double* off, const double* u,
                                double* h, Index size) {
  if (size == 1) {
    h[0] = diagonal[0] * u[0];
    return;
  }
  h[0] = diagonal[0] * u[0] + off[1] * u[1];
  for_packs(size - 2, [&](Index j, auto count) {
    Pack sum = mul(get(off + j + 1, count), get(u + j, count));
    sum = madd(get(diagonal + j + 1, count), get(u + j + 1, count), sum);
    put(h + j + 1, madd(get(off + j + 2, count), get(u + j + 2, count), sum), count);
  });
  h[size - 1] = off[size - 1] * u[size - 2] + diagonal[size - 1] * u[size - 1];
}

}  // namespace latentfit::LF_ISA
