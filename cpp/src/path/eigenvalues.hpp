// Eigenvalues of positive semi-definite matrices. Eigen's solver is compiled here alone.
#pragma once

#include "support/matrix.hpp"

namespace latentfit::path {

// Writes the eigenvalues, largest first, and their unit vectors as the rows of `vectors`.
void decompose(Span a, double* values, Span vectors);

// `out` may be `a`.
void pseudo_invert(Span a, Span out);

// A unit vector near the first eigenvector, as a starting point. `spare` holds a.rows values.
void rough_first_eigenvector(Span a, double* vector, double* spare);

}  // namespace latentfit::path
