// Variable selection by VIP, by the jackknife, and by forward interval PLS.
//
// Each sees only the rows that it is given a positive weight for, and chooses its own component
// count by an inner cross-validation of them. At least one channel is always kept.
#pragma once

#include "preprocess/recipe.hpp"
#include "regression/fit.hpp"

namespace latentfit {

// `groups` numbers the rows that stay together from 0, and options.components is the most to try.
// The Selector reads y and the groups in place.
Selector make_selector(const Source& y, std::span<const Index> groups, const Options& options);

}  // namespace latentfit
