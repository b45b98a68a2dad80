// The folds' predictions, for every component count.
#pragma once

#include <map>
#include <string>

#include "regression/fold_runner.hpp"

namespace latentfit {

// Folds that each route finished. "refit" counts those fitted directly from their own rows.
using RouteCounts = std::map<std::string, Index>;

// Where several folds predict one row, each prediction has a layer of its own.
struct Layers {
  Index count = 1;
  std::function<Index(const Fold&, Index row)> of = nullptr;
};

class CrossValidation {
 public:
  CrossValidation() = default;
  // Predictions that `folds` will make are not yet written, and the others are NaN.
  CrossValidation(Index components, Index rows, Index responses, std::span<const Fold> folds,
                  Layers layers = {});

  // Writes a fold's predictions, and returns whether they are accurate enough to keep.
  bool collect(const Problem& problem, const Fold& fold, Components& found);
  Collector collector();

  Span layer(Index number) const { return predictions.col_range(number * width_, width_); }

  // (components + 1) x (layers * rows * responses), contiguous. Row a holds the predictions with a
  // components, and so row 0 each fold's training mean.
  Matrix predictions;
  // Per fold. Where it is below the number asked for, later predictions repeat the last one.
  std::vector<Index> fold_components;
  // If it has rows, one per fold: the squared errors on its training rows, by count from 1 and
  // response.
  Matrix training_squares;
  RouteCounts routes;

 private:
  Layers layers_;
  Index width_ = 0;  // of a layer
};

}  // namespace latentfit
