// Runs folds by one route, and writes their predictions.
#pragma once

#include <map>
#include <vector>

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

enum class Outcome : char {
  inaccurate,  // it needs a more careful route
  done,
  cancels,  // taking its left-out rows from the totals would cancel
};

// Holds what a route prepares from X, which serves any Y. `problem` and `folds` must outlive it.
class FoldRunner {
 public:
  FoldRunner(Route route, const Problem& problem, const Workload& work,
             std::span<const Fold> folds);

  // `problem` is the constructor's, or has the same X and other responses. Safe to call from
  // several threads.
  std::vector<Outcome> run(const Problem& problem, CrossValidation& result) const;

  Route route() const { return route_; }
  std::span<const Fold> folds() const { return folds_; }

 private:
  Route route_;
  Workload work_;
  std::span<const Fold> folds_;
  const Problem& original_;
  Rotation rotation_;
  std::unique_ptr<Operator> product_;  // null if the route cannot run folds together
};

// Fits one fold from its own rows, trying `route` first. `data` is not shifted.
void refit(const Data& data, Method method, Scaling scaling, const Fold& fold, Route route,
           CrossValidation& result);

}  // namespace latentfit
