// The component loop, which every fit and every fold runs.
#pragma once

#include <vector>

#include "regression/operators.hpp"

namespace latentfit {

// Results stay within 1e-7 sd(y) of exact NIPALS. The estimate of Components::error() is rough,
// so it has to stay below a fraction of that.
inline constexpr double kAcceptedError = 1e-8;

// What the components so far leave of Y. Deflating S keeps rounding in proportion to all of Y.
// Taking S anew from these makes it shrink with them, as it does in NIPALS.
struct Residuals {
  double drop;  // S is due once a response's sum of squares is below this share of what it was then
  Matrix values{};  // m x n
  Row squares_then{};
};

// One fold's components, with buffers that serve fold after fold. Vectors are in the fold's
// centred and scaled units; without scaling, all columns share one unit that brings them near 1.
class Components {
 public:
  // A model needs every rotation and loading. Predictions need only the latest if m is 1: to keep
  // no history then, pass the row that propose() will be given as `latest`.
  Components(const Problem& problem, Index capacity, Span latest = {}, RotationError rotation = {});

  // Takes the fold's means, scales and S from the totals, less `left_out` if that is not null.
  // False if the left-out rows held so much of a column's variance that this would cancel.
  bool start(const Moments* left_out);

  bool is_running() const { return running_; }
  void propose(double* u);
  void absorb(const double* h, double rounding);

  // Updates the residuals from the latest X u, and recomputes S from them if that is due.
  void refresh(Residuals& residuals, Span raw_scores);

  // directions() times the transposed rows of the shifted X, passed through finish_scores(), gives
  // their scores (count x rows). Call it once, at the end: without history it overwrites W.
  Source directions();
  void finish_scores(Span scores) const;

  // An estimate, over sd(y), of the error that rounding has put in predictions
  // for rows whose scores are at most `reach` in size. Null means typical training rows.
  double error(const double* reach) const;

  Index count = 0;  // accepted so far
  double degrees_of_freedom = 0;
  Matrix weights, rotations, loadings, y_loadings;
  Matrix x_vectors, y_vectors;  // rows by Statistic

  double score_squares(Index a) const { return per_component_(0, a); }

 private:
  const Problem& problem_;
  RotationError rotation_;
  Matrix cross_, links_, work_, per_component_;
  Recurrence state_;
  Index limit_ = 0;
  bool running_ = false, reliable_ = true;
};

// Runs every fold of the block, already started, to its end. `scores` receives X u per
// component if it is not empty; that needs a single fold and an operator that gives_scores().
// With those, S can also be refreshed from `residuals`.
void extract(const Operator& product, std::span<Components> folds, Block block, const Stage& stage,
             Span scores = {}, Residuals* residuals = nullptr);

// Extracts the components of all rows into `found`, which keeps its history, and their scores.
// It tries `route` and then ever more careful ones, and returns the one that was accurate enough.
Route extract_whole(const Problem& problem, Route route, Components& found, Span scores);

}  // namespace latentfit
