// From the predicted indicators y of K classes to their probabilities. With d_k = |W y - c_k|^2,
// class k's is in proportion to prior_k exp(-d_k / 2).
#pragma once

#include <memory>

#include "support/matrix.hpp"

namespace latentfit {

class Discriminant {
 public:
  Discriminant() = default;  // of no classes
  // (2 K + 2) x K: W, the centres as rows, the logarithms of the priors, and each class's limit
  // of d. Throws std::invalid_argument if it is not such a table.
  explicit Discriminant(const Source& table);

  Index count() const { return table_ ? table_->cols : 0; }
  Source table() const { return source(*table_); }

  // Replaces the indicators by probabilities, and returns the likeliest class's d over its limit.
  // All are NaN if they cannot be computed. `spare` has room for K numbers.
  double apply(double* values, double* spare) const;

 private:
  std::shared_ptr<const Matrix> table_;
};

}  // namespace latentfit
