// Exact cross-validation: each fold's predictions are those of a fresh fit to its training rows,
// centring and scaling included.
#pragma once

#include "regression/fit.hpp"
#include "regression/fold_runner.hpp"

namespace latentfit {

struct FoldCounts {
  Index fewest_rows;  // in a training set
  Index left_out = 0;
  bool disjoint = true;
};

// Throws std::invalid_argument if a row number is out of range or out of order, a row is predicted
// twice or by a fold that trains on it, or a fold has no training rows. `weights` may be null.
FoldCounts check_folds(Index rows, const double* weights, std::span<const Fold> folds);

// With its predictions, of `values` per count, not yet written.
CrossValidation blank_validation(Index components, Index values, Index folds);

class Validator {
 public:
  // `folds` have ids 0, 1, ... in order, and are checked.
  // `repeats` is the number of runs to prepare for. The data and folds must outlive the Validator.
  Validator(const Data& data, const Options& options, std::span<const Fold> folds,
            Index repeats = 1);

  Index components() const { return work_.components; }

  CrossValidation run() const;
  // With other responses of the same shape and size, such as the same ones in another order. Safe
  // to call from several threads.
  CrossValidation run(const Source& y) const;

 private:
  CrossValidation run(const Problem& problem, const Data& data) const;

  Data data_;
  Problem problem_;
  Workload work_;
  FoldRunner runner_;
};

}  // namespace latentfit
