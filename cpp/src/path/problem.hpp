// Everything that a fit is given, and how it can end.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "path/structure.hpp"

namespace latentfit::path {

enum class Method { plspm, rgcca, gsca, gof };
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
  sparse,      // c, soft-thresholded: sparse RGCCA, with tau 1
};

struct Rule {
  Update update = Update::covariance;
  double tau = 0;        // RGCCA estimates it if it is negative
  Index components = 1;  // of the PLS regression, or of RGCCA
  bool formative = false;
  double sparsity = 1;  // sum |w| is at most this times the root of the block's size
};

// An indicator whose values are the numbers of its levels, from 0.
struct Category {
  Index column, levels;
  bool ordinal;
};

// Paths with the same parameter are equal.
struct Constraint {
  Index parameter;  // from 0, or negative if the path is fixed
  double value;     // of a fixed path
  int sign;         // that the parameter must have, or 0
  bool shared;      // whether it is the same in every group
};

// An indicator of a later stage: a variable of the stage before, or the product of two. Those
// variables are numbered with the indicators first, and then the scores.
struct Column {
  Index first, second;  // `second` is negative if there is no product

  bool is_product() const { return second >= 0; }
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
  Index restarts = 0;  // GSCA and GoF only
  std::uint64_t seed = 0;
  bool consistent = false;
  std::vector<Category> categories;     // in the first stage only
  std::vector<Constraint> constraints;  // per path, or none

  // Whether the weights depend on the path coefficients.
  bool fits_paths() const { return method == Method::gsca || method == Method::gof; }
};

// The observations: rows, or only their covariance matrix.
struct Sample {
  // NaN marks a missing cell.
  static Sample from_rows(const Source& x, Missing treatment);
  // `matrix` has divisor count - 1.
  static Sample from_covariance(const Source& matrix, double count);

  // Room for `width` columns that are worked out from those of `like`.
  static Sample blank(const Sample& like, Index width, bool gaps);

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
  std::shared_ptr<const Sample> sample;  // the first stage's indicators
  // Higher-order constructs and interactions take their indicators from an earlier fit.
  std::shared_ptr<const Problem> earlier;
  std::vector<Column> columns;

  const Problem& first_stage() const { return earlier ? earlier->first_stage() : *this; }
  bool is_interaction(Index q) const {
    return earlier && columns[structure.blocks.first(q)].is_product();
  }
};

// Numerical outcomes are statuses, not exceptions, because resampling has to count them.
enum class Status {
  ok,
  not_converged,
  constant_indicator,
  unpaired_indicator,  // indicators i and j share too few rows; `where` is i J + j
  collinear_block,
  collinear_predecessors,
  unrelated_block,   // it has no covariance with its neighbours, so any weights would do
  exhausted_block,   // it has no variance left
  unreliable_block,  // its rho_A is not positive, so consistent PLS has nothing to divide by
  // Consistent PLS has a solution, but not one that any population could have.
  reliability_above_one,
  loading_above_one,
  indefinite_correlations,
};

struct Outcome {
  Status status = Status::ok;
  Index where = 0;  // the indicator or block
  Index depth = 0;  // how many stages before the last
  Index group = -1;

  bool ok() const { return status == Status::ok; }
  bool has_weights() const { return ok() || status == Status::not_converged; }
};

}  // namespace latentfit::path
