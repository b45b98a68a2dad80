// Work on a block through its rows' inner products, so that a wide one needs no p x p matrix.
#pragma once

#include <vector>

#include "path/covariance.hpp"

namespace latentfit::path {

// Orthonormal axes V for the span of the rows of A (n x p), and the rows' coordinates A V, from
// the pivoted Cholesky factor of A A'. RGCCA's constraint is the same in any orthonormal axes.
class RowBasis {
 public:
  // `rows` must outlive this.
  explicit RowBasis(Span rows);

  // Rank x n. It has one zero row if the block is zero.
  Span coordinates() const { return factor_.row_range(0, std::max<Index>(1, std::ssize(pivots_))); }

  // out = V v.
  void expand(const double* v, double* out) const;
  // v = V'w.
  void project(const double* w, double* v) const;

 private:
  Span rows_;
  Matrix factor_;
  std::vector<Index> pivots_;
};

// Schaefer and Strimmer's (2005) estimate of the best shrinkage of a correlation matrix towards the
// identity. `block` is columns of Covariance::unit_rows(), in any units and possibly deflated.
// A column whose sum of squares is within `floors` counts as constant.
double estimate_tau(Span block, const double* floors, const Covariance& covariance);

}  // namespace latentfit::path
