// What a model leaves unexplained, row by row. X residuals exist only a block at a time.
#pragma once

#include "regression/model.hpp"

namespace latentfit {

struct XDiagnostics {
  Matrix scores;     // n x A
  Matrix leverage;   // 1 x n: t'(T'T)^-1 t
  Matrix distance;   // 1 x n: the squared length of the residual, in standardised units
  Matrix residuals;  // n x p, in standardised units, if asked for
};

XDiagnostics diagnose_x(const Model& model, const Source& x, bool with_residuals);

struct YDiagnostics {
  Matrix residuals;    // n x m: observed less predicted
  Matrix studentized;  // n x m: e / sqrt(MSE (1 - leverage)), with n - A - 1 degrees of freedom
  Matrix distance;     // 1 x n: the squared length of the residual, in standardised units
};

// For the rows that the model was fitted to, without weights.
YDiagnostics diagnose_y(const Model& model, const Source& y);

}  // namespace latentfit
