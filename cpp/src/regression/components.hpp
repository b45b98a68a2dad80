// One fold's components, as the loop in extraction.hpp sees them: something that proposes a vector
// u, and is told X'X u. Its buffers serve fold after fold.
//
// Vectors are in the fold's centred and scaled units. Without scaling, all columns share one unit
// that brings them near 1.
#pragma once

#include "linalg/factors.hpp"
#include "regression/problem.hpp"

namespace latentfit {

// Results stay within 1e-7 sd(y) of exact. The estimate of Components::error() is rough, so it has
// to stay below a fraction of that.
inline constexpr double kAcceptedError = 1e-8;

class Components {
 public:
  virtual ~Components() = default;

  // Takes the fold's means, scales and S = Z'Y from the totals, less `left_out` if that is not
  // null. False if the left-out rows held so much of a column's variance that this would cancel.
  virtual bool start(const Moments* left_out);

  bool is_running() const { return running_; }
  // Writes zeros if it is not running.
  virtual void propose(double* u) = 0;
  // `rounding` is the operator's; see Block.
  virtual void absorb(const double* h, double rounding) = 0;
  // Is shown X u after each step, if the operator has it and there is a single fold.
  virtual void observe(Span /*raw_scores*/) {}

  // directions() times the transposed rows of the shifted X, passed through finish_scores(), gives
  // their scores (count x rows). Call it once, at the end: it may overwrite the weights.
  virtual Source directions() { return source(rotations.row_range(0, count)); }
  virtual void finish_scores(Span scores) const;

  // An estimate, over sd(y), of the error that rounding has put in predictions for rows whose
  // scores are at most `reach` in size. Null means typical training rows.
  virtual double error(const double* reach) const = 0;

  // What turns a component's y loading into response k's own units; 0 if that is constant.
  double y_unit(Index k) const { return y_vectors(kScale, k) > 0 ? 1 / y_vectors(kScale, k) : 0; }
  Index capacity() const { return weights.rows; }
  const double* score_squares() const { return per_component_.row(kScoreSquares); }
  double score_squares(Index a) const { return per_component_(kScoreSquares, a); }

  Index count = 0;  // accepted so far
  double degrees_of_freedom = 0;
  // A row per component. `rotations` includes the scales, so it applies to the shifted X.
  Matrix weights, rotations, loadings, y_loadings;
  Matrix x_vectors, y_vectors;  // rows by Statistic

 protected:
  // Allocates all but the rotations and loadings.
  Components(const Problem& problem, Index capacity, RotationError rotation);

  // Rows of per_component_.
  enum { kScoreSquares, kRotationSquares, kScoreMeans, kScoreSpreads, kRounding, kPerComponent };

  const Problem& problem_;
  const RotationError rotation_;
  const double tolerance_;  // the relative rounding of a product with the data
  Matrix cross_, per_component_;
  double weight_ = 0;
  Index limit_ = 0;  // components that the fold's shape allows
  bool running_ = false, reliable_ = true;
};

}  // namespace latentfit
