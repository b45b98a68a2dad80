// Cross-validated errors with the rows of Y in random orders, for a test of whether X predicts it.
#pragma once

#include <cstdint>

#include "regression/cross_validate.hpp"

namespace latentfit {

// (1 + permutations) x (components * m): each row holds PRESS per component count and response,
// the first for the data as it is. The data has no weights.
//
// `groups` divides the rows, or is empty. Groups then trade their responses whole: with any other
// group if Y is constant within each, and otherwise with groups of the same size, and in any
// order within them.
Matrix permuted_press(const Data& data, const Options& options, std::span<const Fold> folds,
                      std::span<const Rows> groups, Index permutations, std::uint64_t seed);

// Van der Voet's test. Each row of `differences` holds, per independent unit, one model's squared
// error less another's. Returns 1 x rows: two-sided p values of their sums, from random signs.
Matrix sign_flip_p(const Source& differences, Index permutations, std::uint64_t seed);

}  // namespace latentfit
