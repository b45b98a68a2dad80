// Orthonormal polynomials over given points, by Gram-Schmidt on x times the one before.
#pragma once

#include <cmath>

#include "support/matrix.hpp"

namespace latentfit {

struct Polynomials {
  Matrix values;        // (order + 1) x points
  Matrix coefficients;  // row k: those of 1, x, x^2, ... in polynomial k
};

// `x` has more distinct points than `order`, and lies within about -1 to 1.
inline Polynomials orthonormal_polynomials(const Row& x, Index order) {
  Polynomials p{Matrix(order + 1, x.size()), Matrix::zeros(order + 1, order + 1)};
  array(p.values, 0) = p.coefficients(0, 0) = 1 / std::sqrt(double(x.size()));
  for (Index k = 1; k <= order; ++k) {
    auto next = array(p.values, k);
    next = x * array(p.values, k - 1);
    array(p.coefficients, k).tail(order) = array(p.coefficients, k - 1).head(order);
    for (Index turn = 0; turn < 2 * k; ++turn) {
      const double along = (next * array(p.values, turn % k)).sum();
      next -= along * array(p.values, turn % k);
      array(p.coefficients, k) -= along * array(p.coefficients, turn % k);
    }
    const double length = std::sqrt(next.square().sum());
    next /= length;
    array(p.coefficients, k) /= length;
  }
  return p;
}

}  // namespace latentfit
