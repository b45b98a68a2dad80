// The PLS regression of a block's inner estimate on its indicators, from covariances alone.
//
// This is the component recurrence of kernels/recurrence.hpp, with the block's covariance matrix
// as the operator and one response.
#pragma once

#include "linalg/products.hpp"

namespace latentfit::path {

class InnerRegression {
 public:
  InnerRegression(Index variables, Index capacity);

  // `c` holds the indicators' covariances with a response of unit variance. It stops early at the
  // rank of `matrix`, or once least squares is reached.
  void fit(Span matrix, const double* c);

  // The coefficients of the first `components`, or of all that were found if those are fewer.
  void coefficients(Index components, double* out) const;

  double score_variance(Index a) const { return per_component_(0, a); }
  double y_loading(Index a) const { return y_loadings_(a, 0); }

  Index count = 0;
  Matrix weights, rotations, loadings;  // a row per component

 private:
  Matrix vectors_, y_loadings_, links_, work_, per_component_;
};

}  // namespace latentfit::path
