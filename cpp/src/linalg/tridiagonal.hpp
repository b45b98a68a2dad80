// Householder reduction of a symmetric matrix: A = Q T Q', with T tridiagonal.
//
// Unlike Eigen's, it is threaded, can be cancelled, and passes over the matrix once per column,
// by applying each reflection during the product that finds the next.
#pragma once

#include <vector>

#include "support/matrix.hpp"

namespace latentfit {

class Tridiagonal {
 public:
  // `a` holds both triangles, in aligned rows padded with zeros, and is followed by zero rows up
  // to a multiple of eight. It is overwritten by the reflections, and must outlive rotate().
  explicit Tridiagonal(Span a);

  // rows = rows Q.
  void rotate(Span rows) const;

  // Row 0 is T's diagonal. In row 1, element i joins i - 1 and i.
  Matrix bands;

 private:
  void merge_reflections(const double* factors);

  Span reflections_;
  std::vector<Matrix> merged_;  // per panel Y of reflections: their product is I - Y' merged Y
};

}  // namespace latentfit
