// The structural model: least squares among standardised scores, and the effects that follow.
#pragma once

#include <optional>

#include "path/constraints.hpp"
#include "path/solver.hpp"

namespace latentfit::path {

class Structural {
 public:
  explicit Structural(const Problem& problem);

  // `scales` and `pinned` are as in a Solution. The coefficients are standardised.
  Outcome fit(Span correlations, const double* scales, std::span<const double> pinned);
  Outcome fit(const Solution& solution) {
    return fit(solution.correlations, solution.scales.data(), solution.pinned);
  }

  // The scores' correlations if the paths were all that joined them, beyond the correlations among
  // exogenous constructs. The diagonal is not meaningful.
  Span implied(Span correlations);

  std::vector<double> coefficients, inflation;  // per path
  std::vector<double> r2;                       // per construct
  std::vector<bool> restricted;  // per construct: whether a constraint moved its equation
  Matrix effects;                // (to, from): total effects, plus the identity

 private:
  void restrict(Index q, Span correlations, const double* scales, const double* values);

  const Structure& structure_;
  std::optional<ConstrainedPaths> constrained_;
  Regression regression_;
  Matrix weighted_, implied_;
};

}  // namespace latentfit::path
