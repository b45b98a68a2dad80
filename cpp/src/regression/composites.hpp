// Least squares of one response on an intercept, covariates and composites, and a permutation test
// for composites that PLS built from that same response.
#pragma once

#include <cstdint>

#include "regression/fit.hpp"

namespace latentfit {

struct LeastSquares {
  Index dependent = -1;  // the first column that repeats those before it; nothing else is set then
  Index composites = 0;  // how many the model uses
  Matrix estimates;      // rows: beta and its standard error. Intercept, covariates, composites
  Matrix residual_squares;  // 1 x (1 + all composites): with none of them, the first, ...
};

// `covariates` (which may have no columns), `composites` and y (one column) have a row per sample.
// If `choose`, composites are added while adjusted R-squared rises, and at least one is.
LeastSquares least_squares(const Source& covariates, const Source& composites, const Source& y,
                           bool choose);

// (1 + permutations) x components: |t| of each PLS composite, or 0 where it was not chosen; the
// first row is for the data as it is. The others follow Freedman and Lane: y's residuals on the
// covariates are shuffled and added back to its fit, and the composites are built again.
Matrix permuted_t(const Data& data, const Options& options, const Source& covariates, bool choose,
                  Index permutations, std::uint64_t seed);

}  // namespace latentfit
