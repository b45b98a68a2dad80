// t = Z u and h += Z'(w * t), reading Z from memory once.
//
// Rows go four at a time. While one group's inner products are taken, the group before it, which
// is still in cache, is added to h, so the stream from memory never pauses.
#pragma once

#include "kernels/products.hpp"

namespace latentfit::LF_ISA {

template <Shift shift, bool dots, bool adds>
LF_INLINE void normal_group(const Source& z, Index first, const double* u, const double* factors,
                            double* totals, double* h) {
  const double *next[4], *previous[4];
  Pack sums[4], by[4];
  LF_UNROLL for (int c = 0; c < 4; ++c) {
    if constexpr (dots) next[c] = z.row(least(first + c, z.rows - 1));
    if constexpr (adds) previous[c] = z.row(least(first - 4 + c, z.rows - 1));
    sums[c] = splat(0);
    by[c] = splat(factors[c]);
  }
  for_packs(z.cols, [&](Index j, auto count) {
    if constexpr (dots) {
      const Pack uj = get(u + j, count);
      LF_UNROLL for (int c = 0; c < 4; ++c) {
        sums[c] = madd(uj, read<shift>(z, next[c], 0, j, count), sums[c]);
      }
    }
    if constexpr (adds) {
      Pack hj = get(h + j, count);
      LF_UNROLL for (int c = 0; c < 4; ++c) {
        hj = madd(by[c], read<shift>(z, previous[c], 0, j, count), hj);
      }
      put(h + j, hj, count);
    }
  });
  if constexpr (dots) sum4(sums[0], sums[1], sums[2], sums[3], totals);
}

template <Shift shift>
void normal_rows(const Source z, const double* u, const double* w, double* t, double* h) {
  double totals[4], factors[4] = {};
  normal_group<shift, true, false>(z, 0, u, factors, totals, h);
  for (Index first = 0; first < z.rows; first += 4) {
    LF_UNROLL for (int c = 0; c < 4; ++c) {
      const Index i = first + c;
      if (i < z.rows) t[i] = totals[c];
      factors[c] = i >= z.rows ? 0 : w ? w[i] * totals[c] : totals[c];
    }
    if (first + 4 < z.rows) {
      normal_group<shift, true, true>(z, first + 4, u, factors, totals, h);
    } else {
      normal_group<shift, false, true>(z, first + 4, u, factors, totals, h);
    }
  }
}

inline void normal_pass(const Source& z, const double* u, const double* w, double* t, double* h) {
  if (z.col_shift) return normal_rows<Shift::by_column>(z, u, w, t, h);
  if (z.rows > 1) return normal_rows<Shift::none>(z, u, w, t, h);
  // Leave-one-out asks for a single row many thousands of times.
  const auto row = Eigen::ArrayXd::Map(z.row(0), z.cols);
  *t = (row * Eigen::ArrayXd::Map(u, z.cols)).sum();
  Eigen::ArrayXd::Map(h, z.cols) += (w ? *w * *t : *t) * row;
}

}  // namespace latentfit::LF_ISA
