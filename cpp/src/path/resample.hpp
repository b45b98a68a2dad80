// Refits and assesses a model on reweighted rows: the bootstrap and the jackknife.
#pragma once

#include <functional>

#include "path/assessment.hpp"

namespace latentfit::path {

// Adds resample i's counts to a zeroed weight for each row. It is called from any thread.
using Plan = std::function<void(Index i, double* weights)>;

// Each group of rows is resampled by itself. `labels` gives each row's group, from 0.
Plan bootstrap_plan(Rows labels, std::uint64_t seed);
// Resample i lacks the rows whose number is i modulo `groups`.
Plan jackknife_plan(Index rows, Index groups);

struct Replicates {
  Matrix values;  // a row per number of the kept measures, a column per resample; NaN if it failed
  std::vector<Outcome> outcomes;
};

// Fits all rows, which the caller has found possible before.
void fit_whole(Fitter& fitter);

// The positions of the kept measures in an Assessment's values.
std::vector<Index> kept_numbers(const Problem& problem, Measures kept);

// Assesses a resample's fit, whose outcome is given, and writes the kept numbers to a column. They
// are NaN if it failed. An inadmissible fit keeps its numbers, and says what it is in the result.
Outcome record(const Fitter& fitter, Outcome outcome, Assessment& assessment, Rows numbers,
               Span column);

// Each resample is a fresh fit, whose scores are then signed like those of the fit to all rows.
Replicates resample(const Problem& problem, Index count, const Plan& plan, Measures kept);

}  // namespace latentfit::path
