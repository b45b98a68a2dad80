// Gram matrices that do not lose the small directions of ill-conditioned data.
//
// Rounding in Z'Z is relative to the columns' lengths, and in spectra those are made by a few
// directions that may be a million times stronger than the last useful one. So those directions,
// the head V (k x d, orthonormal rows), are peeled off first:
//
//   T = Z V'      E = Z - T V      M = [T E]'[T E]      Z'Z = [V' I] M [V' I]'
//
// Forming E perturbs Z only by its own rounding, and the errors in M are relative to the columns
// of E, which are short. The extra cost is 2k multiply-adds per element, beside d / 2.
#pragma once

#include "linalg/products.hpp"

namespace latentfit {

// A head for z, found from a sample of its rows: as few directions as bring the strength (mean
// square) of the rest within `ratio` of what `depth` directions would leave. It has a multiple of
// eight rows, the spare ones zero, and none if the data is within that ratio as it stands.
Matrix find_head(const Source& z, const double* weights, Index depth, double ratio);

// Writes [T E] for selected rows [first, first + out.rows) of z.
void load_peeled(const Source& z, Selection rows, Index first, const Matrix& head, Span out);

// M, both triangles, with each row weighted. `weights` is indexed like z's rows and may be null.
Matrix gram(const Source& z, Selection rows, const double* weights, const Matrix& head);

}  // namespace latentfit
