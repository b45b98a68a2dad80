// Choosing samples that span a set: Kennard-Stone, and its two-set form, duplex.
#pragma once

#include <vector>

#include "linalg/products.hpp"

namespace latentfit {

// Returns each set's rows in the order chosen. A set starts from the farthest pair that is left,
// and the sets then take turns to add the row farthest from their own nearest member. Distances are
// Euclidean. Time grows with the square of the rows.
std::vector<std::vector<Index>> spanning_sets(const Source& x, std::span<const Index> sizes);

}  // namespace latentfit
