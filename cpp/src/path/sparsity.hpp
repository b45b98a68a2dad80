// Sparse RGCCA (Tenenhaus and others 2014): its update, and the evidence for choosing its sparsity.
// `candidates` has a row for each choice, with a sparsity for every block.
#pragma once

#include "linalg/products.hpp"
#include "path/problem.hpp"

namespace latentfit::path {

// Replaces c by the w that maximises c'w, with length 1 and sum |w| at most `bound`, which is at
// least 1. Zeros stay zeros.
void soft_threshold(std::span<double> c, double bound);

// The first component's criterion: a row per candidate, with column 0 for the data as it is, and
// then `count` for which each block's rows are shuffled by themselves. NaN where a fit fails.
Matrix permute_blocks(const Problem& problem, const Source& candidates, Index count,
                      std::uint64_t seed);

// A row per candidate: the criterion, on the correlations of the held-out scores of the first
// component, and the standard error of its difference from the best one's. NaN if a fold fails.
Matrix cross_validate_sparsity(Problem& problem, const Source& candidates, Rows labels);

}  // namespace latentfit::path
