// Everything that a fit is given, and how it can end.
#pragma once

#include <cstdint>
#include <vector>

#include "path/structure.hpp"

namespace latentfit::path {

enum class Method { plspm, rgcca, gsca };
enum class Scheme { centroid, factorial, path, horst };
enum class Procedure { wold, lohmoeller };
enum class BlockScaling { none, inertia, lambda1 };
enum class Missing { mean, pairwise };

// How a block's weights follow from c, its covariances with its inner estimate. They are then
// scaled so that w'M w = 1, where M = tau I + (1 - tau) R.
enum class Update {
  covariance,  // w = c: Mode A with tau 0, New Mode A with tau 1
  inverse,     // w = M^-1 c: Mode B with tau 0, and RGCCA
  pls,         // PLS regression: PLScore with tau 0, PLScow with tau 1
};

struct Rule {
  Update update = Update::covariance;
  double tau = 0;        // RGCCA estimates it if it is negative
  Index components = 1;  // of the PLS regression, or of RGCCA
  bool formative = false;
};

struct Options {
  Method method = Method::plspm;
  std::vector<Rule> rules;  // per block
  Scheme scheme = Scheme::path;
  Procedure procedure = Procedure::wold;
  BlockScaling block_scaling = BlockScaling::none;
  bool standardize = true;
  bool sample_space = false;  // RGCCA only: form no J x J matrix
  double tolerance = 1e-8;    // on a weight's change, for standardised indicators and scores
  Index max_iterations = 1000;
  Index restarts = 0;  // GSCA only
  std::uint64_t seed = 0;
};

// The observations: rows, or only their covariance matrix.
struct Sample {
  // NaN marks a missing cell.
  static Sample from_rows(const Source& x, Missing treatment);
  // `matrix` has divisor count - 1.
  static Sample from_covariance(const Source& matrix, double count);

  bool has_rows() const { return values.rows > 0; }
  bool has_gaps() const { return observed.rows > 0; }

  Matrix values;    // n x J, less `shift`; 0 where missing
  Matrix shift;     // each column's first value, so that no large offset enters a sum
  Matrix observed;  // n x J of 1 and 0; no rows if nothing is missing
  Missing missing = Missing::mean;
  Matrix covariance;  // if there are no rows; divisor n
  double count = 0;
};

struct Problem {
  Structure structure;
  Options options;
  Sample sample;
};

// Numerical outcomes are statuses, not exceptions, because resampling has to count them.
enum class Status {
  ok,
  not_converged,
  constant_indicator,
  unpaired_indicator,  // indicators i and j share too few rows; `where` is i J + j
  collinear_block,
  collinear_predecessors,
  unrelated_block,  // it has no covariance with its neighbours, so any weights would do
  exhausted_block,  // it has no variance left
};

struct Outcome {
  Status status = Status::ok;
  Index where = 0;  // the indicator or block

  bool ok() const { return status == Status::ok; }
  bool has_weights() const { return ok() || status == Status::not_converged; }
};

}  // namespace latentfit::path
