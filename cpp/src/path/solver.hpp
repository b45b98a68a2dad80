// What an estimator has to provide: weights. Scaling, signs, assessment, resampling and prediction
// are the same for all.
#pragma once

#include <cmath>
#include <memory>

#include "path/composites.hpp"
#include "path/covariance.hpp"

namespace latentfit::path {

// RGCCA's results, a row per component. They are NaN past a block's own count.
struct Deflation {
  Matrix weights;    // for the scaled and deflated block
  Matrix rotations;  // the same scores from the scaled block
  Matrix loadings;   // correlations
  Matrix tau, ave;   // by block
  Matrix summary;    // columns: outer AVE, inner AVE
  Matrix scales;     // one row: the factor applied to each block
};

struct Solution {
  Matrix weights;       // 1 x J. They give scores of unit variance from standardised indicators
  Matrix cross;         // Q x J: correlations of scores with indicators
  Matrix correlations;  // Q x Q, of the scores
  std::vector<Course> courses;   // one, or one per component
  std::vector<double> restarts;  // GSCA: the criterion reached from each start
  Deflation deflation;
  // A path from a construct is reported as the standardised one over this. See interaction_scale.
  std::vector<double> scales;
  // Consistent PLS: of the scores, and what is known of the indicators'. Both `cross` and
  // `correlations` are then those of the factors.
  std::vector<double> reliabilities, indicator_reliabilities;
  // Per category, then level. A level that no row has is NaN, and has a count of 0.
  std::vector<double> quantifications, level_counts;
  Course scaling;  // the iteration that found them
  const Solution* earlier = nullptr;
  // The anchors of fits that are signed like this one: its weights if this is empty, and their own
  // where it is NaN. See signs.hpp.
  std::vector<double> reference;
  std::vector<double> level_reference;  // the same for nominal indicators' quantifications

  // These two are given to the Solver.
  std::vector<double> anchors;  // per indicator. See sign_of
  std::vector<double> pinned;   // every path, if several groups have decided them together
};

// The sign that makes a score correlate positively with the sum of its indicators times `anchors`.
// Loadings that cancel, as two opposed indicators do, leave the choice to the first.
inline double sign_of(const double* loadings, const double* anchors, Index size) {
  const double sum = dot(loadings, anchors, size);
  return (std::abs(sum) > 1e-6 ? sum : loadings[0] * anchors[0]) < 0 ? -1 : 1;
}

// The standard deviation of interaction q before it was standardised: that of its products,
// weighted by their absolute loadings. It is 1 for any other block.
inline double interaction_scale(const Problem& problem, const Covariance& covariance, Index q,
                                const double* loadings) {
  if (!problem.is_interaction(q)) return 1;
  const Blocks& blocks = problem.structure.blocks;
  double sum = 0, total = 0;
  for (Index j = 0; j < blocks.size(q); ++j) {
    sum += std::abs(loadings[j]) * covariance.sd(blocks.first(q) + j);
    total += std::abs(loadings[j]);
  }
  return sum / total * std::sqrt(covariance.count / (covariance.count - 1));
}

class Solver {
 public:
  virtual ~Solver() = default;

  // Writes the courses, and weights for Covariance::working(), of any length and sign. The result
  // must not depend on earlier calls.
  virtual Outcome solve(Covariance& covariance, Solution& solution) = 0;
};

}  // namespace latentfit::path
