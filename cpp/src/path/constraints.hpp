// Constrained least squares for the paths of one group or of several. It minimises the sum of the
// residual variances of all standardised equations, so each group counts equally. Signs are kept by
// Lawson and Hanson's active-set method.
#pragma once

#include "path/dense.hpp"
#include "path/problem.hpp"

namespace latentfit::path {

// The count of path coefficients that one group estimates.
Index free_paths(const Problem& problem);

class ConstrainedPaths {
 public:
  ConstrainedPaths(const Problem& problem, Index groups);

  // Call clear(), then add() for each group, then solve(). `scales` is as in a Solution.
  void clear() { array(normal_) = 0; }
  void add(Index group, Span correlations, const double* scales);
  // False if the predecessors are collinear.
  bool solve();

  // As they are reported, and not standardised.
  std::span<const double> paths(Index group) const {
    return std::span(paths_).subspan(group * constraints_.size(), constraints_.size());
  }

 private:
  bool descend();
  Index most_wanted() const;

  const Structure& structure_;
  const std::vector<Constraint>& constraints_;
  std::vector<int> signs_;      // per unknown
  std::vector<Index> unknown_;  // per group, then path; negative if it is fixed
  Matrix normal_;               // the normal equations, with their right side in the last column
  Regression regression_;
  std::vector<Index> loose_;  // the unknowns that are not held at zero
  std::vector<double> values_, paths_;
};

}  // namespace latentfit::path
