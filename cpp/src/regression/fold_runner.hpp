// Runs folds by one route.
#pragma once

#include <functional>
#include <vector>

#include "regression/components.hpp"
#include "regression/operators.hpp"

namespace latentfit {

// Takes a fold's finished components, on any thread, and returns whether they were accurate enough.
// If not, it is given that fold again, from a more careful route.
using Collector = std::function<bool(const Problem&, const Fold&, Components&)>;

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
  std::vector<Outcome> run(const Problem& problem, const Collector& collect) const;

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
void refit(const Data& data, const Workload& work, Scaling scaling, const Fold& fold, Route route,
           const Collector& collect);

}  // namespace latentfit
