// REBUS (Esposito Vinzi, Trinchera, Squillacciotti and Tenenhaus 2008): classes of rows that
// different fits of one model suit. Each class is fitted, and each row moves to the class whose fit
// is closest: the product of its shares of the measurement and of the structural residuals.
#pragma once

#include "path/problem.hpp"

namespace latentfit::path {

// Of the fit to all rows: a row for each, with its standardised indicators' residuals and then its
// endogenous scores'.
Matrix residuals(const Problem& problem);

struct Classes {
  std::vector<Index> labels;
  std::vector<Index> moved;  // rows, in each round
  Outcome outcome;           // of the class that could not be fitted, if any
};

// It stops when fewer than `settled` rows move, or after `most_rounds`.
Classes rebus(const Problem& problem, std::vector<Index> labels, double settled, Index most_rounds);

}  // namespace latentfit::path
