// Copies a block of any element type and layout to rows of shifted doubles.
#pragma once

#include <cstdint>

#include "kernels/simd.hpp"

namespace latentfit::LF_ISA {

template <class T>
LF_INLINE double element(const char* at) {
  return double(*reinterpret_cast<const T*>(at));
}

template <class T>
void load_rows(const Source z, const Index* rows, const Span out) {
  for (Index r = 0; r < out.rows; ++r) {
    const Index i = rows ? rows[r] : r;
    const char* from = z.data + i * z.row_bytes;
    double* __restrict to = out.row(r);
    const double by_row = z.row_shift ? z.row_shift[i] : 0;
    const auto copy = [&](Index step) {
      if (z.col_shift) {
        for (Index j = 0; j < z.cols; ++j) to[j] = element<T>(from + j * step) - z.col_shift[j];
      } else {
        for (Index j = 0; j < z.cols; ++j) to[j] = element<T>(from + j * step) - by_row;
      }
    };
    // The constant step lets the compiler vectorise.
    z.col_bytes == Index{sizeof(T)} ? copy(Index{sizeof(T)}) : copy(z.col_bytes);
  }
}

// For column-major z: eight columns at a time pass through a small buffer, and are transposed.
template <class T>
void load_columns(const Source z, const Index* rows, const Span out) {
  constexpr Index height = 256;
  alignas(64) double buffer[kLine][height];
  const double* const lines[kLine] = {buffer[0], buffer[1], buffer[2], buffer[3],
                                      buffer[4], buffer[5], buffer[6], buffer[7]};
  for (Index first = 0; first < out.rows; first += height) {
    const Index count = least(height, out.rows - first);
    for (Index j = 0; j < z.cols; j += kLine) {
      const Index width = least(kLine, z.cols - j);
      const Source part = z.col_range(j, width);
      if (rows) {
        for (Index c = 0; c < width; ++c) {
          const char* column = part.data + c * z.col_bytes;
          const double by_column = z.col_shift ? part.col_shift[c] : 0;
          for (Index r = 0; r < count; ++r) {
            const Index i = rows[first + r];
            buffer[c][r] =
                element<T>(column + i * z.row_bytes) - (z.row_shift ? z.row_shift[i] : by_column);
          }
        }
      } else {
        load_rows<T>(part.row_range(first, count).transposed(), nullptr,
                     {buffer[0], width, count, height});
      }
      Index r = 0;
      for (; width == kLine && r + 4 <= count; r += 4) {
        transpose4(lines, r, out.row(first + r) + j, out.stride);
        transpose4(lines + 4, r, out.row(first + r) + j + 4, out.stride);
      }
      for (; r < count; ++r) {
        for (Index c = 0; c < width; ++c) out(first + r, j + c) = buffer[c][r];
      }
    }
  }
}

template <class T>
void load_as(const Source& z, const Index* rows, Span out) {
  z.is_row_major() || out.rows < 4 ? load_rows<T>(z, rows, out) : load_columns<T>(z, rows, out);
}

inline void load(const Source& z, const Index* rows, Span out) {
  switch (z.element) {
    case Element::f64: return load_as<double>(z, rows, out);
    case Element::f32: return load_as<float>(z, rows, out);
    case Element::i64: return load_as<std::int64_t>(z, rows, out);
    case Element::i32: return load_as<std::int32_t>(z, rows, out);
    case Element::i16: return load_as<std::int16_t>(z, rows, out);
    case Element::u16: return load_as<std::uint16_t>(z, rows, out);
    case Element::u8: return load_as<std::uint8_t>(z, rows, out);
  }
}

}  // namespace latentfit::LF_ISA
