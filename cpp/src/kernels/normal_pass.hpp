// t = Z u and h += Z'(w * t), reading Z from memory once: a group of rows is still in cache when
// its inner products are known.
#pragma once

#include "kernels/products.hpp"

namespace latentfit::LF_ISA {

// Rows [first, first + R). factor(i, t) turns row i's inner product into its multiple in h.
template <int R, Shift shift, class Value, class Factor>
LF_INLINE void normal_group(const Source& z, Index first, const double* u, double* h,
                            const Factor& factor) {
  // Few rows get several sums each, to hide the latency of a multiply-add.
  constexpr int K = R < 4 ? 4 / R : 1;
  const Value* rows[R];
  Pack sums[R * K];
  LF_UNROLL for (int r = 0; r < R; ++r) rows[r] =
      reinterpret_cast<const Value*>(z.data + (first + r) * z.row_bytes);
  LF_UNROLL for (int i = 0; i < R * K; ++i) sums[i] = splat(0);
  const auto add_products = [&](int k, Index j, auto count) {
    const Pack uj = get(u + j, count);
    LF_UNROLL for (int r = 0; r < R; ++r) {
      sums[r * K + k] = madd(uj, read<shift>(z, rows[r], 0, j, count), sums[r * K + k]);
      if constexpr (shift != Shift::none) prefetch(rows[r] + j, 8 * kLine);
    }
  };
  Index j = 0;
  for (; j + K * kLanes <= z.cols; j += K * kLanes) {
    LF_UNROLL for (int k = 0; k < K; ++k) add_products(k, j + k * kLanes, Whole{});
  }
  for_packs(z.cols - j, [&](Index more, auto count) { add_products(0, j + more, count); });

  double totals[R * K];
  LF_UNROLL for (int i = 0; i < R * K; i += 4) {
    sum4(sums[i], sums[i + 1], sums[i + 2], sums[i + 3], totals + i);
  }
  Pack by[R];
  LF_UNROLL for (int r = 0; r < R; ++r) {
    LF_UNROLL for (int k = 1; k < K; ++k) totals[r * K] += totals[r * K + k];
    by[r] = splat(factor(first + r, totals[r * K]));
  }
  for_packs(z.cols, [&](Index column, auto count) {
    Pack sum = get(h + column, count);
    LF_UNROLL for (int r = 0; r < R; ++r) {
      sum = madd(by[r], read<shift>(z, rows[r], 0, column, count), sum);
    }
    put(h + column, sum, count);
  });
}

// u may be h: each group of rows then sees what the groups before it have added.
template <Shift shift, class Value = double, class Factor>
void normal_rows(const Source z, const double* u, double* h, const Factor& factor) {
  Index i = 0;
  if constexpr (kRegisters == 32) {
    for (; i + 8 <= z.rows; i += 8) normal_group<8, shift, Value>(z, i, u, h, factor);
  }
  for (; i + 4 <= z.rows; i += 4) normal_group<4, shift, Value>(z, i, u, h, factor);
  for (; i + 2 <= z.rows; i += 2) normal_group<2, shift, Value>(z, i, u, h, factor);
  if (i < z.rows) normal_group<1, shift, Value>(z, i, u, h, factor);
}

inline void normal_pass(const Source& z, const double* u, const double* w, double* t, double* h) {
  const auto factor = [=](Index i, double score) {
    t[i] = score;
    return w ? w[i] * score : score;
  };
  if (z.element == Element::f32) return normal_rows<Shift::by_column, float>(z, u, h, factor);
  if (z.col_shift) return normal_rows<Shift::by_column>(z, u, h, factor);
  normal_rows<Shift::none>(z, u, h, factor);
}

}  // namespace latentfit::LF_ISA
