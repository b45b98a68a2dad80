// The indicators of a later stage: those of the stage before, its scores, and their products.
// They are made anew after each fit of that stage, so a resample or a fold repeats every stage.
#pragma once

#include "path/fitter.hpp"

namespace latentfit::path {

class Derivation {
 public:
  Derivation(const Problem& problem, Sample& out, bool record_courses);

  // Writes every row, whatever its weight was. An indicator keeps its units. Scores, and the
  // factors of a product, are standardised with divisor n - 1.
  void write();

  // With these anchors a construct keeps its earlier sign, and an interaction has the sign of the
  // product of its two scores. `covariance` is this stage's.
  double anchor(Index j, const Covariance& covariance) const;

  Fitter earlier;

 private:
  void write_covariances();
  bool is_indicator(Column column) const {
    return !column.is_product() && column.first < blocks_.indicators();
  }

  const std::vector<Column>& columns_;
  const Blocks& blocks_;  // the earlier stage's
  Sample& out_;
  Row variables_;
};

}  // namespace latentfit::path
