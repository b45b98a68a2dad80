// Consistent PLS (Dijkstra and Henseler 2015): from the scores of reflective blocks to the common
// factors behind them, by dividing out each score's reliability.
#pragma once

#include "path/solver.hpp"

namespace latentfit::path {

// `w` gives a score of unit variance from `size` standardised indicators.
double rho_a(const double* w, Index size);

// Corrects the solution in place. Returns the first thing that makes it inadmissible; after
// `unreliable_block` it is spoilt.
Outcome correct_for_attenuation(const Problem& problem, const Covariance& covariance,
                                Solution& solution);

}  // namespace latentfit::path
