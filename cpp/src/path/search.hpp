// The best predecessors of a construct, by BIC = n ln(1 - R2) + (their count) ln n.
//
// With the scores held fixed and the constructs in a given order, a model's BIC is the sum over its
// equations, so each is searched alone. The search is exhaustive, but for branches that could not
// win even with the residual of all candidates together.
#pragma once

#include <cstdint>
#include <vector>

#include "path/dense.hpp"

namespace latentfit::path {

inline constexpr Index kMostCandidates = 20;

struct Equation {
  Index target;
  std::vector<Index> required, candidates;
};

struct Subset {
  double bic;
  std::uint32_t chosen;  // a bit for each candidate
};

// At most `most`, the best first. Subsets that are collinear or leave no residual are passed over.
std::vector<Subset> best_subsets(Span correlations, double n, const Equation& equation, Index most);

// `pairs` has the correlations of pairs of constructs as an Assessment orders them, in a column per
// resample. The result has a row per equation, with the best subset's bits, or NaN if there is
// none.
Matrix choose_in_resamples(const Source& pairs, Index constructs, double n,
                           const std::vector<Equation>& equations);

}  // namespace latentfit::path
