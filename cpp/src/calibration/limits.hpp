// Outlier limits for T2, Q and the distance to the nearest calibration sample.
#pragma once

#include "runtime/calibration.hpp"

namespace latentfit {

// These numbers are in the C interface.
enum class LimitMethod { cross_validated, jackson_mudholkar, chi_square, moments };

// Rows of a matrix with a column per calibration sample: its statistics under a model that was
// fitted without it, on the scale of the final model. The studentised residuals follow, per
// response.
enum HeldOutRow { kHeldT2, kHeldQ, kHeldNeighbor, kHeldResiduals };

// What a new one of these sums of squares exceeds with probability `tail`.
double prediction_limit(const Row& squares, double tail, double samples);

// Sets t2, q, neighbor, combined and alpha. `x` is the preprocessed calibration set of `model`, and
// `samples` the number of independent samples in it.
Limits find_limits(LimitMethod method, double alpha, Span held_out, Index samples,
                   const Model& model, const Source& x);

// Sets top, bottom and flat, from the raw calibration spectra.
void find_clipping_limits(const Recipe& recipe, const Source& x, Limits& limits);

}  // namespace latentfit
