// What the scores of resamples and groups are signed to agree with.
//
// The original score is the natural choice, but only if the data determine it. A block that is
// unrelated to its neighbours has the weights that fit the noise best, and resamples that were
// turned to agree with those would all confirm a path that is not there. Such a block gets a
// direction that owes nothing to its neighbours: the sum of its indicators or, if they oppose each
// other, their first principal axis. The same goes for a nominal indicator, whose neutral direction
// is the order of its levels.
#pragma once

#include "path/fitter.hpp"

namespace latentfit::path {

// Sets Solution::reference in every stage of a fit to all rows. It depends on no seed.
void choose_references(const Problem& problem, Fitter& whole);

}  // namespace latentfit::path
