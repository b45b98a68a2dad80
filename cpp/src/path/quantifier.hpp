// Optimal scaling of nominal and ordinal indicators: Russolillo's (2012) non-metric PLS.
//
// It alternates a Sweep with new values for each indicator's levels: the level means of a target,
// made monotone if the indicator is ordinal, and standardised. The target is the block's inner
// estimate, less in Mode B what the other indicators explain of it.
#pragma once

#include "path/solver.hpp"
#include "path/sweep.hpp"

namespace latentfit::path {

class Quantifier {
 public:
  // `covariance` reads `out`.
  Quantifier(const Problem& problem, Sample& out, Covariance& covariance);

  // Writes every row of `out`, and the solution's quantifications. A level that no weighted row has
  // counts as the mean if it is nominal, and as its neighbour if it is ordinal.
  Outcome run(const double* weights, const Solution* like, Solution& solution);

 private:
  struct Variable : Category {
    Index block;
    std::vector<Index> codes;  // per row; `levels` if it is missing
    // Per level, and one more for the missing cells.
    std::vector<double> counts, values;
  };

  Outcome start(const double* weights);
  Outcome step(double& change);
  Outcome requantify_block(Index q, double& change);
  double requantify(Variable& variable, const double* target, double factor, double& change);
  double standardize(const Variable& variable, std::vector<double>& values) const;
  void write(const Variable& variable);
  void orient(const Solution* like);

  const Structure& structure_;
  const Options options_;
  Sample& out_;
  Covariance& covariance_;
  Sweep sweep_;
  std::vector<Variable> variables_;
  const double* given_ = nullptr;  // the rows' weights during run(), or null
  Matrix columns_, scores_;        // a row per standardised indicator, and per score
  Row row_weights_, weights_, inner_, slopes_, target_;
  std::vector<double> rising_, falling_;
};

}  // namespace latentfit::path
