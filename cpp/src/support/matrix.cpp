#include "support/matrix.hpp"

#include <algorithm>
#include <cstdint>
#include <new>

#if defined(__linux__)
#include <sys/mman.h>
#endif

namespace latentfit {
namespace {

constexpr std::size_t kLineBytes = kLine * sizeof(double);

char* align(void* memory, std::size_t alignment) {
  const auto address = reinterpret_cast<std::uintptr_t>(memory);
  return static_cast<char*>(memory) + (alignment - address % alignment) % alignment;
}

// Huge pages make first touches cheaper and spare the TLB. The advice may be ignored.
void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#if defined(__linux__)
  constexpr std::size_t page = 4096;
  if (bytes >= (std::size_t{4} << 20)) madvise(align(memory, page), bytes - page, MADV_HUGEPAGE);
#endif
}

}  // namespace

Matrix::Matrix(Index row_count, Index col_count) {
  rows = row_count;
  cols = col_count;
  const Index padded = round_up(cols, kLine);
  // Rows a large power of two apart would compete for the same cache sets.
  stride = padded % 64 == 0 ? padded + kLine : padded;
  if (double(rows) * double(stride) > 1e17) throw std::bad_alloc();
  const std::size_t bytes = std::size_t(rows * stride) * sizeof(double);
  memory_.reset(std::malloc(bytes + kLineBytes));
  if (!memory_) throw std::bad_alloc();
  advise_huge_pages(memory_.get(), bytes);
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
