// Pooled errors of predictions for every component count, and the choice of a count.
#pragma once

#include "regression/problem.hpp"

namespace latentfit {

// All sums are weighted, and run over the rows whose predictions are not NaN.
struct Errors {
  Matrix squares;        // per count and response: sum of (predicted - observed)^2
  Matrix sums;           // per count and response: sum of (predicted - observed)
  Matrix total_squares;  // 1 x m: of the observed values about their mean
  Matrix weight;         // 1 x m
  Index rows = 0;        // of positive weight
};

// `predictions` has a plain row per count, laid out as y is in row-major order. `weights` may be
// null. NaN in y is skipped if it `may_lack` values, and otherwise refused.
Errors pooled_errors(const Source& predictions, const Source& y, const double* weights,
                     bool may_lack = false);

// These numbers are in the C interface.
enum class Rule { minimum, one_standard_error, f_test };

// Per response, the factor that makes its squared errors relative to its variance; 0 if it is
// constant. Row 0 of the errors is that of no components.
Row equal_shares(const Errors& errors);

// A count from 1, judged by the responses' errors times their shares; see docs/methods.md.
Index choose_components(const Errors& errors, Rule rule, const Row& shares);

}  // namespace latentfit
