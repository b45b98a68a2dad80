#include "support/matrix.hpp"

#include <algorithm>
#include <cstdint>

namespace latentfit {
namespace {

constexpr std::size_t kLineBytes = kLine * sizeof(double);

char* align(void* memory, std::size_t alignment) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  return static_cast<char*>(memory) + (alignment - address % alignment) % alignment;
}

}  // namespace

Matrix::Matrix(Index row_count, Index col_count) {
  rows = row_count;
  cols = col_count;
  const Index padded = round_up(cols, kLine);
  // Rows a large power of two apart would compete for the same cache sets.
  stride = padded % 64 == 0 ? padded + kLine : padded;
  memory_ = allocate(double(rows) * double(stride) * sizeof(double) + kLineBytes);
  data = reinterpret_cast<double*>(align(memory_.get(), kLineBytes));
  if (padded > cols) {
    for (Index i = 0; i < rows; ++i) std::fill_n(row(i) + padded - kLine, kLine, 0.0);
  }
}

Matrix Matrix::zeros(Index rows, Index cols) {
  Matrix result(rows, cols);
  std::fill_n(result.data, rows * result.stride, 0.0);
  return result;
}

}  // namespace latentfit
