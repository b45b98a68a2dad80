// Quantiles, for the limits that the C library has to compute without SciPy.
#pragma once

namespace latentfit {

// Each returns the value that is exceeded with probability `tail`, in (0, 1).
double normal_quantile(double tail);
double chi_square_quantile(double tail, double df);
double f_quantile(double tail, double df1, double df2);
double t_quantile(double tail, double df);

}  // namespace latentfit
