// Regularized generalized canonical correlation analysis (Tenenhaus and Tenenhaus 2011).
//
// Each component is one Sweep. Between components each block is deflated by its own score,
// X_q -= y_q p_q', which is done to the covariance matrix. In sample space, a block with more
// indicators than rows is first replaced by its coordinates in a RowBasis.
#pragma once

#include "path/solver.hpp"

namespace latentfit::path {

// Also allocates the solution's Deflation and courses.
std::unique_ptr<Solver> make_rgcca(const Problem& problem, Solution& solution);

}  // namespace latentfit::path
