// The structural model: least squares among standardised scores, and the effects that follow.
#pragma once

#include "path/dense.hpp"
#include "path/problem.hpp"

namespace latentfit::path {

class Structural {
 public:
  explicit Structural(const Structure& structure);

  Outcome fit(Span correlations);

  // The scores' correlations if the paths were all that joined them, beyond the correlations among
  // exogenous constructs. The diagonal is not meaningful.
  Span implied(Span correlations);

  std::vector<double> coefficients, inflation;  // per path
  std::vector<double> r2;                       // per construct
  Matrix effects;                               // (to, from): total effects, plus the identity

 private:
  const Structure& structure_;
  Regression regression_;
  Matrix weighted_, implied_;
};

}  // namespace latentfit::path
