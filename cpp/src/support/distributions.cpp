#include "support/distributions.hpp"

#include <cmath>
#include <utility>

namespace latentfit {
namespace {

// log(Gamma(x)) by Stirling's series, since std::lgamma writes to a global.
double log_gamma(double x) {
  double product = 1;
  for (; x < 20; ++x) product *= x;
  const double r = 1 / (x * x);
  const double series =
      (1.0 / 12 - r * (1.0 / 360 - r * (1.0 / 1260 - r * (1.0 / 1680 - r / 1188)))) / x;
  return (x - 0.5) * std::log(x) - x + 0.91893853320467274 + series - std::log(product);
}

// first + a_1 / (b_1 + a_2 / (b_2 + ...)) by Lentz's method, where term(k) gives (a_k, b_k).
template <class Term>
double continued_fraction(double first, const Term& term) {
  const auto nonzero = [](double x) { return x == 0 ? 1e-300 : x; };
  double value = nonzero(first), c = value, d = 0;
  for (int k = 1; k < 100'000; ++k) {
    const auto [a, b] = term(k);
    d = 1 / nonzero(b + a * d);
    c = nonzero(b + a / c);
    value *= c * d;
    if (std::abs(c * d - 1) < 1e-15) break;
  }
  return value;
}

// The regularised incomplete beta function; y is 1 - x.
double beta_below(double a, double b, double x, double y, bool mirrored = false) {
  if (!mirrored && x > (a + 1) / (a + b + 2)) return 1 - beta_below(b, a, y, x, true);
  const double front =
      std::exp(log_gamma(a + b) - log_gamma(a) - log_gamma(b) + a * std::log(x) + b * std::log(y));
  return front / a / continued_fraction(1, [&](int k) {
           const double m = k / 2, top = k % 2 ? -(a + m) * (a + b + m) : m * (b - m);
           return std::pair{top * x / ((a + k - 1) * (a + k)), 1.0};
         });
}

// The regularised upper incomplete gamma function.
double gamma_above(double a, double x) {
  const double front = std::exp(a * std::log(x) - x - log_gamma(a));
  if (x > a + 1) {
    return front / continued_fraction(
                       x + 1 - a, [&](int k) { return std::pair{k * (a - k), x + 2 * k + 1 - a}; });
  }
  double sum = 0;
  for (double term = 1 / a, k = 1; term > 1e-17 * sum; term *= x / (a + k++)) sum += term;
  return 1 - front * sum;
}

// Solves above(x) = tail for positive x, by bisection of its logarithm.
template <class Above>
double invert(double tail, const Above& above) {
  double low = -200, high = 200;
  for (int step = 0; step < 62; ++step) {
    const double middle = (low + high) / 2;
    (above(std::exp(middle)) > tail ? low : high) = middle;
  }
  return std::exp((low + high) / 2);
}

}  // namespace

double chi_square_quantile(double tail, double df) {
  return invert(tail, [&](double x) { return gamma_above(df / 2, x / 2); });
}

double f_quantile(double tail, double df1, double df2) {
  return invert(tail, [&](double x) {
    return beta_below(df2 / 2, df1 / 2, df2 / (df2 + df1 * x), df1 * x / (df2 + df1 * x));
  });
}

double normal_quantile(double tail) {
  return tail > 0.5 ? -normal_quantile(1 - tail) : std::sqrt(chi_square_quantile(2 * tail, 1));
}

double t_quantile(double tail, double df) {
  return tail > 0.5 ? -t_quantile(1 - tail, df) : std::sqrt(f_quantile(2 * tail, 1, df));
}

}  // namespace latentfit
