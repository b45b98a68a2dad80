// A small, even sample of rows, for estimates that affect only speed or rounding.
#pragma once

#include <algorithm>
#include <vector>

#include "support/views.hpp"

namespace latentfit {

// At most `size` rising row numbers, all of positive weight. `weights` may be null.
inline std::vector<Index> sample_rows(Index rows, const double* weights, Index size) {
  const Index usable =
      weights ? std::count_if(weights, weights + rows, [](double w) { return w > 0; }) : rows;
  size = std::min(size, usable);
  std::vector<Index> sample(static_cast<std::size_t>(size));
  Index row = -1, rank = -1;
  for (Index k = 0; k < size; ++k) {
    const Index wanted = (2 * k + 1) * usable / (2 * size);
    while (weights && rank < wanted) rank += weights[++row] > 0;
    sample[std::size_t(k)] = weights ? row : wanted;
  }
  return sample;
}

}  // namespace latentfit
