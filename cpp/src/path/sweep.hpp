// The iteration of PLS-PM and RGCCA. For each block q:
//
//   e = inner weights of its neighbours, by the Scheme
//   c = R_q. W e, its indicators' covariances with that inner estimate
//   w_q = c, M^-1 c, or a PLS regression's coefficients, by its Rule
//
// Wold's procedure uses each new w_q at once, and Lohmoeller's only in the next sweep. With Wold's,
// rules that are all `inverse` (or `covariance` with tau 1), and any scheme but `path`, no sweep
// lowers sum over q, k of links(q, k) g(cov(q, k)) (Hanafi 2007; Tenenhaus and Tenenhaus 2011).
#pragma once

#include <functional>
#include <optional>

#include "path/composites.hpp"
#include "path/inner_regression.hpp"

namespace latentfit::path {

class Sweep {
 public:
  // `blocks` is the layout of the matrices to come, which may be in reduced coordinates.
  Sweep(const Structure& structure, const Options& options, const Blocks& blocks);

  // Iterates from `start`, or from equal weights if that is null. If `deflated`, blocks are known
  // to be singular, and get the shortest weights that give their score.
  Outcome run(Span matrix, const double* start, Course& course, bool deflated = false);

  // Writes e, by block, for an inner estimate of unit variance, and regresses that on block q.
  // False if its predecessors are collinear.
  bool regress(Index q, InnerRegression& regression, double* e);

  // The parts of run(), for an iteration that changes the matrix as it goes.
  Outcome begin(Span matrix, const double* start, bool deflated = false);
  Outcome step(double& change);
  double criterion() const;
  // Write e, by block, and block q's next weights before they are scaled. False as for regress().
  bool inner_weights(Index q, double* e);
  bool propose(Index q, double* w);

  // Turns a sparse block's c into its weights, in place.
  std::function<void(Index q, double* w)> select;
  std::vector<Rule> rules;
  Composites state;

 private:
  Outcome invert_blocks(bool deflated);

  const Structure& structure_;
  const Options& options_;
  Regression predecessors_;
  std::vector<Matrix> inverses_;
  std::vector<std::optional<InnerRegression>> regressions_;
  Matrix inner_, vectors_;
};

}  // namespace latentfit::path
