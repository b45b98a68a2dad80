// The one owning matrix type: row-major, with every row starting on a cache line.
#pragma once

#include <Eigen/Core>
#include <cstdlib>
#include <limits>
#include <memory>

#include "support/memory.hpp"
#include "support/views.hpp"

namespace latentfit {

inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

class Matrix : public Span {
 public:
  Matrix() = default;
  // The elements are uninitialised. The padding that fills each row's last cache line is zero, so
  // that kernels may work on whole vectors.
  Matrix(Index rows, Index cols);

  static Matrix zeros(Index rows, Index cols);

 private:
  Allocation memory_;
};

using RowMajor = Eigen::Array<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Row = Eigen::Array<double, 1, Eigen::Dynamic>;

// Eigen views, for element-wise work.
inline auto array(Span a) {
  return Eigen::Map<RowMajor, 0, Eigen::OuterStride<>>(a.data, a.rows, a.cols,
                                                       Eigen::OuterStride<>(a.stride));
}
inline auto array(Span a, Index row) { return Eigen::Map<Row>(a.row(row), a.cols); }
inline auto array(const double* data, Index size) { return Eigen::Map<const Row>(data, size); }

}  // namespace latentfit
