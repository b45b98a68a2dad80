// Fits and cross-validates from condensed rows.
#pragma once

#include "regression/condenser.hpp"
#include "regression/errors.hpp"
#include "regression/fit.hpp"

namespace latentfit {

struct CondensedFit {
  Fit fit;         // its model has no scores
  Index reliable;  // components that the noise of condensing leaves as accurate as promised
  std::optional<Errors> errors;
  std::vector<Index> fold_components;
};

// If `validated`, each of the parts is left out in turn.
CondensedFit fit_condensed(std::span<const Condensed* const> parts, Index variables,
                           const Options& options, bool validated);

}  // namespace latentfit
