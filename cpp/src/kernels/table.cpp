// The kernel table of one instruction set. It is constant data: no code runs to initialise it.
#include "kernels/factorizations.hpp"
#include "kernels/load.hpp"
#include "kernels/normal_pass.hpp"
#include "kernels/products.hpp"
#include "kernels/recurrence.hpp"
#include "kernels/spectrum.hpp"
#include "kernels/standardize.hpp"
#include "kernels/symmetric.hpp"

namespace latentfit::LF_ISA {

extern constinit const Kernels table{
    .name = kName,
    .lanes = kLanes,
    .panel = kCombinePacks * kLanes,
    .multiply = multiply,
    .add_squares = add_squares,
    .normal_pass = normal_pass,
    .load = load,
    .weighted_square = weighted_square,
    .standardize = standardize,
    .propose = propose,
    .absorb = absorb,
    .correlate = correlate,
    .negative_log10 = negative_log10,
    .plateaus = plateaus,
    .extent = extent,
    .nearest = nearest,
    .symmetric_sweep = symmetric_sweep,
    .tridiagonal_product = tridiagonal_product,
    .cholesky_panel = cholesky_panel,
    .triangularize = triangularize,
    .tridiagonal_eigen = tridiagonal_eigen,
};

}  // namespace latentfit::LF_ISA
