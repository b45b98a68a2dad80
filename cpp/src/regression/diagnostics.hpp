// What a model leaves unexplained, row by row. X residuals exist only a block at a time.
#pragma once

#include "regression/model.hpp"

namespace latentfit {

// Bounds the time that the search for a nearest neighbour takes. It is part of the model format.
inline constexpr Index kMostNeighbors = 4096;

// Splits rows of X into scores and residuals, on this thread and without allocating. It reads the
// model in place.
class Projector {
 public:
  explicit Projector(const Model& model);

  // Replaces `rows` by their residuals in standardised units, and writes their scores (rows x A),
  // leverages, and the residuals' squared lengths.
  void apply(Span rows, Span scores, double* leverage, double* distance) const;

  // Per component, the factor that makes the calibration scores' length 1.
  const Row& whitening() const { return whitening_; }
  // Of the model's scores, A x at most kMostNeighbors, for evenly spaced rows of positive weight.
  Matrix whitened_sample() const;

 private:
  const Model& model_;
  Row factors_, whitening_;
};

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
