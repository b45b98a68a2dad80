// The component loop, which every fit and every fold runs.
#pragma once

#include <memory>

#include "regression/components.hpp"
#include "regression/operators.hpp"

namespace latentfit {

// `latest` is as in PlsComponents; without it the components keep all that a model needs.
std::unique_ptr<Components> make_components(Method method, const Problem& problem, Index capacity,
                                            RotationError rotation = {}, Span latest = {});

// Runs every fold of the block, already started, to its end. `scores` receives X u per step if it
// is not empty; that needs a single fold and an operator that gives_scores().
void extract(const Operator& product, std::span<const std::unique_ptr<Components>> folds,
             Block block, const Stage& stage, Span scores = {});

// Extracts the components of all rows, and their scores (capacity x n). It tries `route` and then
// ever more careful ones, and returns the one that was accurate enough.
Route extract_whole(Method method, const Problem& problem, Route route,
                    const std::unique_ptr<Components>& found, Span scores);

}  // namespace latentfit
