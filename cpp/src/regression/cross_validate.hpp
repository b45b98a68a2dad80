// Exact cross-validation: each fold's predictions are those of a fresh fit to its training rows,
// centring and scaling included.
#pragma once

#include "regression/fit.hpp"
#include "regression/fold_runner.hpp"

namespace latentfit {

class Validator {
 public:
  // `folds` have ids 0, 1, ... in order. Throws std::invalid_argument if a row number is out of
  // range or out of order, a row is predicted twice or by a fold that trains on it, or a fold has
  // no training rows.
  //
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
