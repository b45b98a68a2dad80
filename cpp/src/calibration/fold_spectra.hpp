// The spectra as each fold sees them. Steps run once up to the first that learns, and from there
// anew in each fold, which learns from its own training rows alone.
#pragma once

#include "preprocess/recipe.hpp"
#include "regression/cross_validate.hpp"

namespace latentfit {

class FoldSpectra {
 public:
  // The weights are 0 for the fold's left-out rows, and otherwise 1.
  using Visit = std::function<void(const Fold&, const Source& spectra, const double* weights)>;

  FoldSpectra(const Source& x, const Axis& axis, std::span<const StepSpec> steps, Selector select);

  bool differ() const { return !learning_.empty(); }

  // Visits the folds in parallel, with the spectra of all rows. `name` is the stage's.
  void for_each(std::span<const Fold> folds, const char* name, const Visit& visit) const;

  // `options` has a count. Spectra with fewer channels than that repeat their last prediction.
  CrossValidation validate(const Source& y, const Options& options, std::span<const Fold> folds,
                           Layers layers = {}) const;

  Matrix shared;  // after the steps that run once

 private:
  std::vector<StepSpec> learning_;
  Selector select_;
  Axis axis_;
};

}  // namespace latentfit
