// out = (x - center) coefficients' + offset, which is both prediction and scoring.
//
// The mean is subtracted before multiplying, so data on a large offset loses no accuracy.
#pragma once

#include "support/matrix.hpp"

namespace latentfit {

struct LinearMap {
  Matrix center;        // 1 x p
  Matrix coefficients;  // k x p
  Matrix offset;        // 1 x k

  // x is n x p and out is n x k. Returns whether every result is finite; a row that holds NaN or
  // infinity never gives finite results.
  bool apply(const Source& x, Span out) const;

  // The same for one row of contiguous doubles, on this thread and without allocating.
  bool apply_one(const Source& x, double* out) const;

  // The constant term of the same map when x is not centred.
  double intercept(Index k) const {
    return offset(0, k) - (array(center, 0) * array(coefficients, k)).sum();
  }
};

}  // namespace latentfit
