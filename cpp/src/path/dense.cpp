#include "path/dense.hpp"

#include "linalg/gram.hpp"
#include "path/eigenvalues.hpp"

namespace latentfit::path {
namespace {

// From this size on, the vectorised Cholesky factorisation repays its set-up.
constexpr Index kLarge = 20;

// Gauss-Jordan steps on the first `count` pivots. That corner becomes its inverse, the columns to
// its right become regression coefficients, and the opposite corner residual covariances.
bool eliminate(Span a, Index count, double* variances) {
  for (Index k = 0; k < count; ++k) variances[k] = a(k, k);
  for (Index k = 0; k < count; ++k) {
    if (variances[k] == 0) continue;
    double* __restrict pivot = a.row(k);
    if (!(pivot[k] > kCollinear * variances[k])) return false;
    const double inverse = 1 / pivot[k];
    for (Index i = 0; i < a.rows; ++i) {
      if (i == k) continue;
      double* __restrict row = a.row(i);
      const double factor = row[k] * inverse;
      for (Index j = 0; j < a.cols; ++j) row[j] -= factor * pivot[j];
      row[k] = -factor;
    }
    for (Index j = 0; j < a.cols; ++j) pivot[j] *= inverse;
    pivot[k] = inverse;
  }
  return true;
}

bool invert_large(Span a) {
  const Index size = a.rows;
  const Matrix panel = Matrix::zeros(size, 2 * size);
  const Span root = panel.col_range(size, size);
  array(corner(panel, size)) = array(a);
  for (Index i = 0; i < size; ++i) {
    root(i, i) = a(i, i) == 0 ? 0 : 1;
    if (a(i, i) == 0) panel(i, i) = 1;
  }
  if (!kernels().cholesky_panel(panel)) return false;
  array(a) = array(gram(source(root), size, nullptr, {}));
  return true;
}

}  // namespace

bool invert(Span a, double* spare) {
  for (Index k = 0; k < a.rows; ++k) spare[k] = a(k, k);
  if (!(a.rows < kLarge ? eliminate(a, a.rows, spare) : invert_large(a))) return false;
  // A pivot shows what the earlier variables leave of one, and the inverse what all others do.
  for (Index k = 0; k < a.rows; ++k) {
    if (!(kCollinear * spare[k] * a(k, k) < 1)) return false;
  }
  return true;
}

void invert_anyhow(Span a, Span out, double* spare) {
  array(out) = array(a);
  if (!invert(out, spare)) pseudo_invert(a, out);
}

bool Regression::solve(Span covariances, Rows predictors, Index response) {
  size_ = std::ssize(predictors);
  if (size_ == 1) {
    const double* row = covariances.row(predictors[0]);
    work_(0, 0) = 1 / row[predictors[0]];
    work_(0, 1) = row[response] * work_(0, 0);
    work_(1, 1) = covariances(response, response) - row[response] * work_(0, 1);
    return true;
  }
  for (Index i = 0; i <= size_; ++i) {
    const double* row = covariances.row(i < size_ ? predictors[i] : response);
    for (Index j = 0; j < size_; ++j) work_(i, j) = row[predictors[j]];
    work_(i, size_) = row[response];
  }
  return eliminate(corner(work_, size_ + 1), size_, work_.row(work_.rows - 1));
}

}  // namespace latentfit::path
