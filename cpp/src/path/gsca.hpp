// Generalized structured component analysis (Hwang and Takane 2004), by alternating least squares.
//
// With standardised indicators Z, scores G = Z W of unit variance, loadings L (zero for formative
// blocks) and paths B, it minimises f = |Z - G L'|^2 + |G - G B|^2, in variances. Given L and B,
// the best weights of block q are proportional to
//
//   l_q - R_q^-1 sum over k != q of A_qk R_qk w_k,      A = (I - B)(I - B)'
//
// GoF squared is the product of two sums, of squared loadings and of R2, where f has their
// difference from a constant. Its gradient is therefore that of f with the loadings weighted by the
// ratio of the sums, and the same iteration maximises it, with every block taken as reflective.
#pragma once

#include "path/solver.hpp"

namespace latentfit::path {

std::unique_ptr<Solver> make_gsca(const Problem& problem);

// The root mean square difference between the correlations and those that GSCA's model implies if
// its residuals are uncorrelated. `paths` is in the order of Structure::paths.
double gsca_srmr(const Problem& problem, Span correlations, const Solution& solution,
                 const double* paths);

}  // namespace latentfit::path
