// Matrix products that centre their right operand in registers, as they read it.
//
//   out = a (b - shift)      a: m x k, few rows or in cache;  b: k x n, read in place
//
// A general product would need a centred copy of b, and would pack it again on every call, which
// costs more than the arithmetic when m is small. There are two forms, by b's layout: `combine`
// adds multiples of b's contiguous rows, and `dot` takes inner products with its columns.
#pragma once

#include "kernels/arguments.hpp"
#include "kernels/simd.hpp"

namespace latentfit::LF_ISA {

enum class Shift { none, by_column, by_row };

// A shifted operand is the caller's data, which may be far from the core, and so is prefetched.

// A register's worth of row i of z, which has plain rows, from column j.
template <Shift shift, bool square = false, class Value, class Count>
LF_INLINE Pack read(const Source& z, const Value* row, Index i, Index j, Count count) {
  Pack x = get(row + j, count);
  if constexpr (shift == Shift::by_column) x = sub(x, get(z.col_shift + j, count));
  if constexpr (shift == Shift::by_row) x = sub(x, splat(z.row_shift[i]));
  if constexpr (square) x = mul(x, x);
  return x;
}

constexpr int kCombineRows = kRegisters / 4, kCombinePacks = 3;
constexpr int kDotRows = kRegisters == 32 ? 6 : 3;

// M rows of out, over N registers from column j.
template <int M, int N, Shift shift, bool square, class Count>
LF_INLINE void combine_tile(const Source& a, const Source& b, Span out, Index j, Write write,
                            Count count) {
  Pack sums[M][N];
  LF_UNROLL for (int r = 0; r < M; ++r) {
    LF_UNROLL for (int c = 0; c < N; ++c) sums[r][c] = splat(0);
  }
  const char* factors = a.data;
  for (Index i = 0; i < b.rows; ++i, factors += a.col_bytes) {
    Pack x[N];
    LF_UNROLL for (int c = 0; c < N; ++c) {
      x[c] = read<shift, square>(b, b.row(i), i, j + c * kLanes, count);
      if constexpr (shift != Shift::none && !square) prefetch(b.row(i) + j, (c + 2 * N) * kLanes);
    }
    LF_UNROLL for (int r = 0; r < M; ++r) {
      const Pack factor = splat(*reinterpret_cast<const double*>(factors + r * a.row_bytes));
      LF_UNROLL for (int c = 0; c < N; ++c) sums[r][c] = madd(factor, x[c], sums[r][c]);
    }
  }
  const Pack sign = splat(write == Write::subtract ? -1 : 1);
  LF_UNROLL for (int r = 0; r < M; ++r) {
    LF_UNROLL for (int c = 0; c < N; ++c) {
      double* to = out.row(r) + j + c * kLanes;
      put(to, write == Write::assign ? sums[r][c] : madd(sign, sums[r][c], get(to, count)), count);
    }
  }
}

// The views are copied so that the compiler knows that no store changes them.
template <int M, Shift shift, bool square>
void combine_rows(const Source& left, const Source& right, const Span& result, Write write) {
  if constexpr (M > 1) {
    if (left.rows < M) return combine_rows<M - 1, shift, square>(left, right, result, write);
  }
  const Source a = left, b = right;
  const Span out = result;
  // Enough independent sums to hide the latency of a multiply-add.
  constexpr int N = M == 1 ? 2 * kCombinePacks : kCombinePacks;
  Index j = 0;
  for (; j + N * kLanes <= b.cols; j += N * kLanes) {
    combine_tile<M, N, shift, square>(a, b, out, j, write, Whole{});
  }
  for (; j + 2 * kLanes <= b.cols; j += 2 * kLanes) {
    combine_tile<M, 2, shift, square>(a, b, out, j, write, Whole{});
  }
  for (; j < b.cols; j += kLanes) {
    combine_tile<M, 1, shift, square>(a, b, out, j, write, least(kLanes, b.cols - j));
  }
}

template <Shift shift, bool square>
void combine(const Source& a, const Source& b, Span out, Write write) {
  // With few rows in `a`, b streams from memory, and prefetchers follow only so many rows at once.
  // With many, a panel of b stays in the first-level cache while all of `a` passes over it.
  const bool few = a.rows <= kCombineRows;
  const bool narrow = b.row_bytes <= 512 && b.row_bytes > 0;
  const Index depth = narrow ? 1024 : a.rows <= 2 ? 16 : a.rows <= 2 * kCombineRows ? 32 : 128;
  const Index width = few ? 1536 : kCombinePacks * kLanes;
  const Index span = round_up(32768 / (a.rows + 8) + 1, width);
  for (Index first = 0; first < b.cols; first += span) {
    const Index last = least(first + span, b.cols);
    for (Index i = 0; i < b.rows; i += depth) {
      const Index k = least(depth, b.rows - i);
      const Write mode = i > 0 && write == Write::assign ? Write::add : write;
      for (Index j = first; j < last; j += width) {
        const Index n = least(width, last - j);
        const Source panel = b.row_range(i, k).col_range(j, n);
        for (Index r = 0; r < a.rows; r += kCombineRows) {
          const Index m = least(kCombineRows, a.rows - r);
          combine_rows<square ? 1 : kCombineRows, shift, square>(
              a.row_range(r, m).col_range(i, k), panel, out.row_range(r, m).col_range(j, n), mode);
        }
      }
    }
  }
}

// Inner products of M rows of `a` with every row of z, four at a time.
template <int M, Shift shift, bool square>
void dot_rows(const Source& left, const Source& right, const Span& result, Write write) {
  if constexpr (M > 1) {
    if (left.rows < M) return dot_rows<M - 1, shift, square>(left, right, result, write);
  }
  const Source a = left, z = right;
  const Span out = result;
  const double sign = write == Write::subtract ? -1 : 1;
  for (Index first = 0; first < z.rows; first += 4) {
    Index index[4];  // past the end, the last row stands in and its result is dropped
    Pack sums[M][4];
    LF_UNROLL for (int c = 0; c < 4; ++c) {
      index[c] = least(first + c, z.rows - 1);
      LF_UNROLL for (int r = 0; r < M; ++r) sums[r][c] = splat(0);
    }
    for_packs(z.cols, [&](Index j, auto count) {
      Pack factors[M];
      LF_UNROLL for (int r = 0; r < M; ++r) factors[r] = get(a.row(r) + j, count);
      LF_UNROLL for (int c = 0; c < 4; ++c) {
        const Pack x = read<shift, square>(z, z.row(index[c]), index[c], j, count);
        if constexpr (shift != Shift::none && !square)
          prefetch(z.row(index[c]) + j, z.row_bytes / 2);
        LF_UNROLL for (int r = 0; r < M; ++r) sums[r][c] = madd(factors[r], x, sums[r][c]);
      }
    });
    const Index valid = z.rows - first;
    LF_UNROLL for (int r = 0; r < M; ++r) {
      double totals[4];
      sum4(sums[r][0], sums[r][1], sums[r][2], sums[r][3], totals);
      double* to = out.row(r) + first;
      LF_UNROLL for (int c = 0; c < 4; ++c) {
        if (c < valid) to[c] = write == Write::assign ? totals[c] : to[c] + sign * totals[c];
      }
    }
  }
}

// A lone inner product, in several sums to hide the latency of a multiply-add.
template <Shift shift>
double dot_one(const double* a, const Source z) {
  Pack sums[4] = {splat(0), splat(0), splat(0), splat(0)};
  const auto add = [&](int k, Index j, auto count) {
    sums[k] = madd(get(a + j, count), read<shift>(z, z.row(0), 0, j, count), sums[k]);
  };
  Index j = 0;
  for (; j + 4 * kLanes <= z.cols; j += 4 * kLanes) {
    LF_UNROLL for (int k = 0; k < 4; ++k) add(k, j + k * kLanes, Whole{});
  }
  for_packs(z.cols - j, [&](Index more, auto count) { add(0, j + more, count); });
  double totals[4];
  sum4(sums[0], sums[1], sums[2], sums[3], totals);
  return (totals[0] + totals[1]) + (totals[2] + totals[3]);
}

// out (op) a z', where z has plain rows.
template <Shift shift, bool square>
void dot(const Source& a, const Source& z, Span out, Write write) {
  if (!square && a.rows == 1 && z.rows == 1 && write == Write::assign) {
    out(0, 0) = dot_one<shift>(a.row(0), z);
    return;
  }
  // A tile of `a` stays in the first-level cache, and a group of z's rows in the second.
  const Index passes = ceil_div(a.rows, kDotRows), height = ceil_div(a.rows, passes);
  const Index depth = a.rows <= 2 ? 4096 : passes == 1 ? 1024 : 512;
  const Index group = passes == 1 ? z.rows : 32;
  for (Index j = 0; j < z.cols; j += depth) {
    const Index k = least(depth, z.cols - j);
    const Write mode = j > 0 && write == Write::assign ? Write::add : write;
    for (Index i = 0; i < z.rows; i += group) {
      const Index n = least(group, z.rows - i);
      for (Index r = 0; r < a.rows; r += height) {
        const Index m = least(height, a.rows - r);
        dot_rows<square ? 1 : kDotRows, shift, square>(a.row_range(r, m).col_range(j, k),
                                                       z.row_range(i, n).col_range(j, k),
                                                       out.row_range(r, m).col_range(i, n), mode);
      }
    }
  }
}

template <Shift shift>
struct ShiftOf {
  static constexpr Shift value = shift;
};

// Calls body with z's kind of shift as a compile-time constant.
template <class Body>
LF_INLINE void with_shift(const Source& z, const Body& body) {
  if (z.col_shift) return body(ShiftOf<Shift::by_column>{});
  if (z.row_shift) return body(ShiftOf<Shift::by_row>{});
  body(ShiftOf<Shift::none>{});
}

template <bool square>
void product(const Source& a, const Source& b, Span out, Write write) {
  const Source z = b.transposed();
  if (z.has_plain_rows() && a.has_plain_rows() && (!b.has_plain_rows() || b.cols == 1)) {
    with_shift(z, [&](auto shift) { dot<decltype(shift)::value, square>(a, z, out, write); });
  } else {
    with_shift(b, [&](auto shift) { combine<decltype(shift)::value, square>(a, b, out, write); });
  }
}

inline void multiply(const Source& a, const Source& b, Span out, Write write) {
  product<false>(a, b, out, write);
}

inline void add_squares(const double* w, const Source& b, double* out) {
  product<true>(row_major(w, 1, b.rows, b.rows), b, as_row(out, b.cols), Write::add);
}

inline double weighted_square(const double* u, const double* w, Index size) {
  const auto x = Eigen::ArrayXd::Map(u, size);
  return w ? (x.square() * Eigen::ArrayXd::Map(w, size)).sum() : x.square().sum();
}

}  // namespace latentfit::LF_ISA
