// A fold's column means and scales, from the totals less its left-out rows.
#pragma once

#include <math.h>

#include "kernels/arguments.hpp"
#include "kernels/simd.hpp"

namespace latentfit::LF_ISA {

inline Remainder standardize(const Standardization& job) {
  const auto row = [&](Span a, Index i) { return Eigen::ArrayXd::Map(a.row(i), job.out.cols); };
  auto scale = row(job.out, kScale), offset = row(job.out, kOffset);
  auto squares = row(job.out, kSquares);
  const auto total = row(job.total, 0);

  Remainder remainder{1, 1};
  if (job.removed.data) {
    offset = (row(job.total, 1) - row(job.removed, 1)) * (1 / job.weight);
    squares = total - row(job.removed, 0) - job.weight * offset.square();
    constexpr double tiny = 1e-300;
    remainder = {((squares + tiny) / (total + tiny)).minCoeff(),
                 (squares.sum() + tiny) / (total.sum() + tiny)};
  } else {
    offset = row(job.total, 1) * (1 / job.weight);
    squares = total - job.weight * offset.square();
  }
  if (job.noise) {
    // A column that varies by a few units in the last place is a constant that was rounded.
    squares = (squares > 4 * Eigen::ArrayXd::Map(job.noise, job.out.cols)).select(squares, 0.0);
  }
  if (job.scaled) {
    scale = (squares > 0.0).select((job.degrees_of_freedom / squares).sqrt(), 0.0);
  } else {
    const double unit = sqrt(job.degrees_of_freedom / squares.maxCoeff());
    scale = (squares > 0.0).select(Eigen::ArrayXd::Constant(job.out.cols, unit), 0.0);
  }
  return remainder;
}

}  // namespace latentfit::LF_ISA
