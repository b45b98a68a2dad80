// Eigen's dense factorisations. They compile slowly, so they have a source file of their own.
#pragma once

#include "support/views.hpp"

namespace latentfit::LF_ISA {

bool cholesky_panel(Span a);
void triangularize(Span a);
bool tridiagonal_eigen(const double* diagonal, const double* off, double* values, Span vectors);

}  // namespace latentfit::LF_ISA
