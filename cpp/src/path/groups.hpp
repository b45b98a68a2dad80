// One model in several groups of rows: their fits, and resampling for tests of their differences.
//
// Each group has its own means, scales and weights. Paths that the constraints call shared are
// estimated from all groups together. `labels` gives each row's group, from 0, or -1 for none.
#pragma once

#include <deque>

#include "path/resample.hpp"

namespace latentfit::path {

class GroupFitter {
 public:
  // Signs follow `like`, which must outlive this.
  GroupFitter(const Problem& problem, Index groups, const Solution& like,
              bool record_courses = false);

  // `weights` is as for Fitter::fit. A constant indicator counts as a failure.
  Outcome fit(Rows labels, const double* weights = nullptr);

  std::deque<Fitter> fitters;

 private:
  Outcome share_paths();

  const Problem& problem_;
  const Solution& like_;
  Matrix weights_;
  std::optional<ConstrainedPaths> shared_;
};

// The values are each group's kept numbers, one group after another. If one group of a resample
// fails, they all do.
Replicates resample_groups(const Problem& problem, Rows labels, Index count, const Plan& plan,
                           Measures kept);

// Deals the rows of groups 0 and 1 anew, `count` times. Column 0 is for the groups as they are. The
// values are the two groups' kept numbers, and then the statistics of MICOM (Henseler, Ringle and
// Sarstedt 2016), each for every construct: the correlation, over both groups' rows, of the scores
// that each group's weights give; and the difference in means and the logarithm of the ratio of
// variances of the whole sample's scores.
//
// The groups are fitted on the rows of `aligned`, which is `problem` with any means and scales in
// each group. The whole sample's scores and the signs come from `problem`.
Replicates permute_groups(const Problem& problem, const Problem& aligned, Rows labels, Index count,
                          std::uint64_t seed, Measures kept);

}  // namespace latentfit::path
