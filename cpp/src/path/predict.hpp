// Out-of-sample prediction of the endogenous constructs' indicators (Shmueli and others 2016).
//
// A construct's score is predicted from those of its antecedents, and its indicators from that
// through their loadings. The benchmark regresses each indicator on the antecedents' indicators.
#pragma once

#include "linalg/products.hpp"
#include "path/problem.hpp"

namespace latentfit::path {

enum class Antecedents {
  direct,    // its predecessors
  earliest,  // the exogenous constructs that lead to it
};

// A row for each of the sample's, and the endogenous blocks' indicators, in their own units. Rows
// of a fold that failed are NaN, and so is `linear` in sample space.
struct Predictions {
  Matrix model, linear, mean;
  Matrix observed;                // as each fold scores or quantifies them; arbitrary where missing
  std::vector<Outcome> outcomes;  // per fold
};

Predictions cross_predict(const Problem& problem, Rows labels, Antecedents antecedents);

}  // namespace latentfit::path
