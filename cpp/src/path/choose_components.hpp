// The inner regressions of the PLS modes: at a solution, and cross-validated to choose their size.
#pragma once

#include "path/fitter.hpp"
#include "path/inner_regression.hpp"

namespace latentfit::path {

// Block q's regression at the fitter's solution, of at most `capacity` components. `inner` receives
// the coefficients, one per construct, that make its response from the standardised scores.
InnerRegression inner_regression(const Problem& problem, const Fitter& fitter, Index q,
                                 Index capacity, double* inner);

struct Choice {
  std::vector<Index> components;        // for each block asked about
  std::vector<std::vector<double>> q2;  // and its Q2 with 1, 2, ... components
  Outcome outcome;                      // not ok if no fold could be fitted
};

// For the listed blocks, whose Rule::components is the most to try. Each fold refits the whole
// model, so no weight has seen the rows whose inner estimate is predicted. The choice is the fewest
// components whose squared errors exceed the best ones by less than the standard error of that
// difference. Blocks depend on each other's choices, so this starts from one component each and
// repeats until they settle. The problem's rules are left at the choice.
Choice choose_components(Problem& problem, Rows asked, Rows labels);

}  // namespace latentfit::path
