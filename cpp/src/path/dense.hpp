// Algebra on the small symmetric matrices of a path model. Most have under ten rows, where a call
// into a general routine would cost more than the arithmetic.
#pragma once

#include <limits>

#include "linalg/products.hpp"

namespace latentfit::path {

inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// A variable counts as a combination of others if they leave less than this share of its variance.
// Its coefficients would then keep fewer than six digits.
inline constexpr double kCollinear = 1e-10;

inline double dot(const double* a, const double* b, Index size) {
  if (size > 2 * kLine) return (array(a, size) * array(b, size)).sum();
  double sum = 0;
  for (Index i = 0; i < size; ++i) sum += a[i] * b[i];
  return sum;
}

inline double square(double x) { return x * x; }

inline Span corner(Span a, Index size) { return {a.data, size, size, a.stride}; }

inline double trace(Span a) {
  double sum = 0;
  for (Index i = 0; i < a.rows; ++i) sum += a(i, i);
  return sum;
}

// out = w'a.
inline void combine_rows(const double* w, Span a, double* out) {
  if (a.cols >= kLine) {
    return kernels().multiply(row_major(w, 1, a.rows, a.rows), source(a), as_row(out, a.cols),
                              Write::assign);
  }
  for (Index j = 0; j < a.cols; ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows; ++i) sum += w[i] * a(i, j);
    out[j] = sum;
  }
}

// Inverts positive definite `a` in place, or returns false, leaving it spoilt, if it is collinear.
// A variable whose variance is exactly zero is passed over. `spare` holds a.rows values.
bool invert(Span a, double* spare);

// out = the inverse of `a`, or its pseudo-inverse if it is collinear.
void invert_anyhow(Span a, Span out, double* spare);

// Least squares among variables with a known covariance matrix.
class Regression {
 public:
  explicit Regression(Index variables) : work_(variables + 1, variables) {}

  // False if the predictors are collinear.
  bool solve(Span covariances, Rows predictors, Index response);

  double coefficient(Index i) const { return work_(i, size_); }
  double inverse_diagonal(Index i) const { return work_(i, i); }
  double residual_variance() const { return work_(size_, size_); }

 private:
  Matrix work_;
  Index size_ = 0;
};

}  // namespace latentfit::path
