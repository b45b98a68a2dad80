// The moments of weighted rows: all that a fit, a resample or a training fold needs of the data.
//
// Weights are counts, so 0 leaves a row out. Means and imputed values are taken anew from the
// weighted rows, as a fresh fit to those rows would take them.
#pragma once

#include <vector>

#include "path/problem.hpp"

namespace latentfit::path {

class Covariance {
 public:
  // `sample` has the problem's indicators. Its values may change between calls.
  Covariance(const Problem& problem, const Sample& sample);

  // `weights` has one value per row, or is null. A constant indicator is reported, but everything
  // is still valid: its standard deviation and all its correlations are zero.
  Outcome compute(const double* weights);

  // The matrix that the weights are estimated from. Neither it nor `correlations` exists in
  // sample space.
  Span working() const { return raw_.rows > 0 ? raw_ : correlations; }
  // An indicator's standard deviation in the units of that matrix.
  double unit(Index j) const { return standardize_ && sd(j) > 0 ? 1 : sd(j); }

  double mean(Index j) const { return moments_(0, j); }  // less the sample's shift
  double sd(Index j) const { return moments_(1, j); }    // divisor n

  // Writes any row of the sample, standardised by these moments. Missing cells become 0.
  void standardize_row(Index row, double* out) const;

  // The rows in use, scaled so that A'A is the correlation matrix, and each one's weight.
  Span unit_rows();
  double weight_of(Index used) const { return weights_ ? weights_[used_[used]] : 1; }

  const Sample& sample() const { return sample_; }

  double count = 0;
  Matrix correlations;

 private:
  void take_means();
  void center_row(Index row, double* out) const;
  Outcome take_pairwise_correlations();
  Outcome take_deviations();

  const Sample& sample_;
  bool standardize_, has_unit_rows_ = false;
  const double* weights_ = nullptr;
  std::vector<Index> used_;
  Matrix moments_;  // rows: means, standard deviations, their inverses
  Matrix raw_, rows_, ones_;
};

}  // namespace latentfit::path
