// Non-owning matrix views.
//
// These are plain aggregates because they cross into the kernels, which are compiled once per
// instruction set. Their members are always inlined, so that no copy built for one instruction
// set can be linked into code for another.
#pragma once

#include <cstddef>

#if defined(_MSC_VER)
#define LF_INLINE __forceinline
#else
#define LF_INLINE inline __attribute__((always_inline))
#endif

namespace latentfit {

using Index = std::ptrdiff_t;

// Doubles in a cache line, and in the widest vector register.
inline constexpr Index kLine = 8;

LF_INLINE constexpr Index ceil_div(Index a, Index b) { return (a + b - 1) / b; }
LF_INLINE constexpr Index round_up(Index a, Index b) { return ceil_div(a, b) * b; }

// Rows of contiguous doubles, `stride` apart.
struct Span {
  double* data = nullptr;
  Index rows = 0, cols = 0, stride = 0;

  LF_INLINE double* row(Index i) const { return data + i * stride; }
  LF_INLINE double& operator()(Index i, Index j) const { return data[i * stride + j]; }
  LF_INLINE Span row_range(Index first, Index count) const {
    return {row(first), count, cols, stride};
  }
  LF_INLINE Span col_range(Index first, Index count) const {
    return {data + first, rows, count, stride};
  }
};

LF_INLINE Span as_row(double* data, Index size) { return {data, 1, size, size}; }

enum class Element { f64, f32, i64, i32, i16, u16, u8 };

// A read-only matrix of any layout and element type, read in place. Its value at (i, j) is the
// stored element less col_shift[j] or row_shift[i]; at most one of the two is set. This is how
// data is centred without being copied.
struct Source {
  const char* data = nullptr;
  Element element = Element::f64;
  Index rows = 0, cols = 0;
  Index row_bytes = 0, col_bytes = 0;
  const double* col_shift = nullptr;
  const double* row_shift = nullptr;

  LF_INLINE Source transposed() const {
    return {data, element, cols, rows, col_bytes, row_bytes, row_shift, col_shift};
  }
  LF_INLINE Source row_range(Index first, Index count) const {
    Source part = *this;
    part.data += first * row_bytes;
    part.rows = count;
    if (row_shift) part.row_shift += first;
    return part;
  }
  LF_INLINE Source col_range(Index first, Index count) const {
    return transposed().row_range(first, count).transposed();
  }
  LF_INLINE Source shifted(const double* by_column) const {
    Source all = *this;
    all.col_shift = by_column;
    return all;
  }
  // Whether the rows are contiguous doubles, which the kernels read directly.
  LF_INLINE bool has_plain_rows() const {
    return element == Element::f64 && col_bytes == Index{sizeof(double)};
  }
  // Whether neighbours in a row are closer in memory than neighbours in a column.
  LF_INLINE bool is_row_major() const {
    if (rows == 1 || cols == 1) return rows == 1;
    return (col_bytes < 0 ? -col_bytes : col_bytes) <= (row_bytes < 0 ? -row_bytes : row_bytes);
  }
  LF_INLINE const double* row(Index i) const {
    return reinterpret_cast<const double*>(data + i * row_bytes);
  }
};

LF_INLINE Source row_major(const double* data, Index rows, Index cols, Index stride) {
  constexpr Index bytes = sizeof(double);
  return {reinterpret_cast<const char*>(data), Element::f64, rows, cols, stride * bytes, bytes};
}

LF_INLINE Source source(Span a) { return row_major(a.data, a.rows, a.cols, a.stride); }

}  // namespace latentfit
