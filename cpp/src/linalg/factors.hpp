// Small matrices that stand in for a large one, having the same inner products.
#pragma once

#include "linalg/products.hpp"

namespace latentfit {

// Overwrites symmetric `a` by upper triangular R, where R'R = a. False if it is not positive
// definite.
bool cholesky(Span a);

// For tall z: the square R with R'R = Z' diag(weights) Z, by Householder QR over blocks of rows.
// Each column keeps the accuracy that it has in z. `weights` may be null.
Matrix triangular_factor(const Source& z, const double* weights);

// What a change of coordinates adds to the data, in multiples of epsilon.
struct RotationError {
  double rounding = 0;  // to the norm of X'X
  double jitter = 0;    // to each row's squared length, along a direction of the row's own
};

// Rows in new orthogonal coordinates. The first `head` columns hold the strong directions.
struct Coordinates {
  Matrix rows;
  Index head = 0;
  RotationError error{};
};

// For wide z: C, of little more than z.rows columns, with C C' = Z Z'. It comes from the Cholesky
// factor of the Gram matrix of Z' (see gram.hpp, also for `depth` and `ratio`), whose diagonal is
// raised a little because centring makes it singular. No rows if that fails.
Coordinates row_coordinates(const Source& z, Index depth, double ratio);

}  // namespace latentfit
