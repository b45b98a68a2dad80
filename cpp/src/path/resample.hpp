// Refits and assesses a model on reweighted rows: the bootstrap and the jackknife.
#pragma once

#include <functional>

#include "path/assessment.hpp"

namespace latentfit::path {

// Adds resample i's counts to a zeroed weight for each row. It is called from any thread.
using Plan = std::function<void(Index i, double* weights)>;

Plan bootstrap_plan(Index rows, std::uint64_t seed);
// Resample i lacks the rows whose number is i modulo `groups`.
Plan jackknife_plan(Index rows, Index groups);

struct Replicates {
  Matrix values;  // a row per number of the kept measures, a column per resample; NaN if it failed
  std::vector<Outcome> outcomes;
};

// Each resample is a fresh fit, whose scores are then signed like those of the fit to all rows.
Replicates resample(const Problem& problem, Index count, const Plan& plan, Measures kept);

}  // namespace latentfit::path
