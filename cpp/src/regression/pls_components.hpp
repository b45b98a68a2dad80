// PLS components, by the recurrence in kernels/recurrence.hpp.
#pragma once

#include "regression/components.hpp"

namespace latentfit {

class PlsComponents final : public Components {
 public:
  // A model needs every rotation and loading. Predictions need only the latest if m is 1: to keep
  // no history then, pass the row that propose() will be given as `latest`.
  PlsComponents(const Problem& problem, Index capacity, RotationError rotation, Span latest);

  bool start(const Moments* left_out) override;
  void propose(double* u) override;
  void absorb(const double* h, double rounding) override;
  // Deflating S keeps rounding in proportion to all of Y. Taking S anew from Y's residuals makes it
  // shrink with them, as it does in NIPALS.
  void observe(Span raw_scores) override;
  Source directions() override;
  void finish_scores(Span scores) const override;
  double error(const double* reach) const override;

  // In place of the loop: all components and their scores (capacity x n), by deflating a copy of X.
  // Rounding then shrinks with X too. It needs the history.
  void deflate(Span scores, const Stage& stage);

 private:
  Recurrence state_;
  Matrix links_, work_;
  Matrix residuals_;  // m x n
  Row squares_then_;  // their shares of Y's squares, when S was last taken from them
};

}  // namespace latentfit
