// What an estimator has to provide: weights. Scaling, signs, assessment, resampling and prediction
// are the same for all.
#pragma once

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
};

class Solver {
 public:
  virtual ~Solver() = default;

  // Writes the courses, and weights for Covariance::working(), of any length and sign. The result
  // must not depend on earlier calls.
  virtual Outcome solve(Covariance& covariance, Solution& solution) = 0;
};

}  // namespace latentfit::path
