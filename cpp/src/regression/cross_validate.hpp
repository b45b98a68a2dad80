// Exact cross-validation: each fold's predictions are those of a fresh fit to its training rows,
// centring and scaling included.
#pragma once

#include "regression/fit.hpp"
#include "regression/predictions.hpp"

namespace latentfit {

struct FoldCounts {
  Index fewest_rows;  // in a training set
  Index left_out = 0;
  bool disjoint = true;
};

// Throws std::invalid_argument if a row number is out of range or out of order, a row is predicted
// by a fold that trains on it, or twice unless `layered`, or a fold has no training rows. `weights`
// may be null.
FoldCounts check_folds(Index rows, const double* weights, std::span<const Fold> folds,
                       bool layered = false);

// What a Validator prepares for.
struct Purpose {
  Index repeats = 1;     // runs, with different responses
  bool vectors = false;  // as in Workload
  bool layered = false;  // a row may be predicted by several folds
};

class Validator {
 public:
  // `folds` have ids 0, 1, ... in order, and are checked. They and the data must outlive it.
  Validator(const Data& data, const Options& options, std::span<const Fold> folds,
            Purpose purpose = {});

  Index components() const { return work_.components; }

  // Hands every fold to `collect`, from a route that is accurate enough.
  RouteCounts run(const Collector& collect) const { return run(problem_, data_, collect); }
  CrossValidation run(bool with_training_squares = false) const;
  // With other responses of the same shape and size, such as the same ones in another order. Safe
  // to call from several threads.
  CrossValidation run(const Source& y) const;

 private:
  CrossValidation predict(const Problem& problem, const Data& data,
                          bool with_training_squares) const;
  RouteCounts run(const Problem& problem, const Data& data, const Collector& collect) const;

  Data data_;
  Problem problem_;
  Workload work_;
  FoldRunner runner_;
};

}  // namespace latentfit
