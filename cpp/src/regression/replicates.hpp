// The coefficients and VIP of PLS models that are refitted to folds or to resamples of the rows.
//
// A result has a row per refit: m x p coefficients, response by response, and then the p VIP.
#pragma once

#include <cstdint>

#include "regression/cross_validate.hpp"

namespace latentfit {

inline constexpr Index kMostReplicateCells = Index{1} << 28;

// Coefficients are in original units, or if `as_scaled` in each refit's own scaled ones.
Matrix jackknife(const Data& data, const Options& options, std::span<const Fold> folds,
                 bool as_scaled);

// Each resample draws as many of `groups` as there are, with replacement. The data has no weights.
Matrix bootstrap(const Data& data, const Options& options, std::span<const Rows> groups,
                 Index resamples, std::uint64_t seed, bool as_scaled);

// How often resample `number` draws each row.
void draw_resample(std::span<const Rows> groups, std::uint64_t seed, Index number, Span counts);

// 3 x columns: the standard deviations, and the ends of the central `level` of the rows.
Matrix percentile_intervals(Span replicates, double level);

// 1 x columns: sqrt((g - 1) / g sum (b_k - mean b)^2) over the g rows.
Matrix jackknife_errors(Span replicates);

}  // namespace latentfit
