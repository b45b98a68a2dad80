// Ranks candidate recipes by cross-validation, and finds the error of that whole choice by an outer
// cross-validation.
//
// The inner folds of an outer fold are the other k - 1. The model without folds i and j then serves
// both outer folds, so a candidate costs k (k + 1) / 2 fits, which all share one operator.
#pragma once

#include "calibration/fold_spectra.hpp"
#include "regression/errors.hpp"

namespace latentfit {

inline constexpr Index kMostOuterFolds = 100;

struct Search {
  // These have a row per candidate. Their last column is for all rows, and the others each for the
  // training rows of an outer fold.
  Matrix counts;       // of components, by the rule
  Matrix scores;       // the squared errors there, relative to each response's variance, and summed
  Matrix squares;      // per candidate, over all rows: PRESS by count from 1 and response
  Matrix predictions;  // n x m: each row's, by the best candidate of its outer fold
  // Only for a single candidate, a row per outer fold: n x m predictions by models without it, at
  // the count that it chose. Those of the other rows are cross-validated among them.
  Matrix layers = {};
};

// A candidate's steps are wrong or do not suit the spectra.
struct BadCandidate : std::invalid_argument {
  BadCandidate(Index number, const char* cause);
};

// `labels` numbers each row's fold from 0. options.components is the most to try. Steps that
// candidates have in common at their start run once. Ties go to the earlier candidate. Without a
// rule, all components are used.
Search search(const Data& data, const Axis& axis, std::span<const std::vector<StepSpec>> candidates,
              std::span<const Index> groups, std::span<const Index> labels, Options options,
              std::optional<Rule> rule);

// repeats x (components * m): PRESS when the groups are dealt at random into `folds` folds.
Matrix repeated_press(const Data& data, const Axis& axis, std::span<const StepSpec> steps,
                      std::span<const Index> groups, Index folds, Index repeats, std::uint64_t seed,
                      Options options);

// The folds of one such repeat.
std::vector<Index> deal(std::span<const Index> groups, Index folds, std::uint64_t seed,
                        Index repeat);

}  // namespace latentfit
