// Eigenvalues of positive semi-definite matrices. Eigen's solver is compiled here alone.
#pragma once

#include "support/matrix.hpp"

namespace latentfit::path {

// Writes the eigenvalues, largest first, and their unit vectors as the rows of `vectors`.
void decompose(Span a, double* values, Span vectors);

// The largest eigenvalues, one by one. For the blocks of a survey that takes a fraction of the time
// of decompose(), and it runs in every resample.
class LeadingEigenvalues {
 public:
  explicit LeadingEigenvalues(Index size);

  // Takes a copy of `a`.
  void reset(Span a);
  // Returns the largest eigenvalue that has not been returned yet, and sets vector().
  double next();
  const double* vector() const { return vectors_.data; }

 private:
  Matrix rest_, work_, vectors_;
  double unit_ = 0;
  bool found_ = false;
};

// `out` may be `a`.
void pseudo_invert(Span a, Span out);

// A unit vector near the first eigenvector, as a starting point. `spare` holds a.rows values.
void rough_first_eigenvector(Span a, double* vector, double* spare);

}  // namespace latentfit::path
