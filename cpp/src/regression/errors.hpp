// Pooled errors of predictions for every component count.
#pragma once

#include "regression/problem.hpp"

namespace latentfit {

// All sums are weighted, and run over the rows whose predictions are not NaN.
struct Errors {
  Matrix squares;        // per count and response: sum of (predicted - observed)^2
  Matrix sums;           // per count and response: sum of (predicted - observed)
  Matrix total_squares;  // 1 x m: of the observed values about their mean
  double weight = 0;
  Index rows = 0;  // of positive weight
};

// `predictions` has a plain row per count, laid out as y is in row-major order. `weights` may be
// null.
Errors pooled_errors(const Source& predictions, const Source& y, const double* weights);

}  // namespace latentfit
