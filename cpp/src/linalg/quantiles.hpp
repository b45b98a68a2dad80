// Quantiles of replicates. Each row is one statistic, and values that are not finite are skipped.
#pragma once

#include <functional>
#include <span>

#include "support/matrix.hpp"

namespace latentfit {

// Calls visit(row, values, spare) in parallel, with each row's finite values and room for as many.
using RowVisitor = std::function<void(Index, std::span<const double>, double*)>;
void for_each_finite_row(const Source& replicates, const RowVisitor& visit);

// Each statistic's quantiles at its own row of probabilities, by linear interpolation.
Matrix quantiles(const Source& replicates, const Source& probabilities);

}  // namespace latentfit
