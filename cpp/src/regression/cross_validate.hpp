// Exact cross-validation: each fold's predictions are those of a fresh fit to its training rows,
// centring and scaling included.
#pragma once

#include <map>
#include <vector>

#include "regression/fit.hpp"
#include "regression/operators.hpp"

namespace latentfit {

struct CrossValidation {
  // (components + 1) x (rows * responses), contiguous. Row a holds the predictions with a
  // components, and so row 0 each fold's training mean. NaN for rows that no fold predicts.
  Matrix predictions;
  // Per fold. Where it is below the number asked for, later predictions repeat the last one.
  std::vector<Index> fold_components;
  // Folds that each route finished. "refit" counts those fitted directly from their own rows.
  std::map<std::string, Index> routes;
};

// `folds` have ids 0, 1, ... in order. Throws std::invalid_argument if a row number is out of
// range or out of order, a row is predicted twice or by a fold that trains on it, or a fold has
// no training rows.
CrossValidation cross_validate(const Data& data, const Options& options,
                               std::span<const Fold> folds);

}  // namespace latentfit
