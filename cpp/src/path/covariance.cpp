#include "path/covariance.hpp"

#include <cmath>

#include "linalg/gram.hpp"
#include "path/dense.hpp"

namespace latentfit::path {

Sample Sample::from_rows(const Source& x, Missing treatment) {
  Sample sample;
  sample.values = copy_of(x);
  sample.shift = Matrix::zeros(1, x.cols);
  sample.missing = treatment;
  sample.count = double(x.rows);
  const Span values = sample.values;
  for (Index j = 0; j < x.cols; ++j) {
    Index i = 0;
    while (i < x.rows && std::isnan(values(i, j))) ++i;
    if (i < x.rows) sample.shift(0, j) = values(i, j);
  }
  for (Index i = 0; i < x.rows; ++i) {
    auto row = array(values, i);
    row -= array(sample.shift, 0);
    if (!std::isnan(row.sum())) continue;
    if (!sample.has_gaps()) {
      sample.observed = Matrix(x.rows, x.cols);
      array(sample.observed) = 1;
    }
    for (Index j = 0; j < x.cols; ++j) {
      if (std::isnan(row[j])) row[j] = sample.observed(i, j) = 0;
    }
  }
  return sample;
}

Sample Sample::from_covariance(const Source& matrix, double count) {
  Sample sample;
  sample.covariance = copy_of(matrix);
  array(sample.covariance) *= (count - 1) / count;
  sample.shift = Matrix::zeros(1, matrix.cols);
  sample.count = count;
  return sample;
}

Sample Sample::blank(const Sample& like, Index width, bool gaps) {
  Sample sample;
  sample.shift = Matrix::zeros(1, width);
  sample.missing = like.missing;
  sample.count = like.count;
  if (like.has_rows()) sample.values = Matrix(like.values.rows, width);
  if (!like.has_rows()) sample.covariance = Matrix(width, width);
  if (gaps) sample.observed = Matrix(like.values.rows, width);
  return sample;
}

Covariance::Covariance(const Problem& problem, const Sample& sample)
    : sample_(sample), standardize_(problem.options.standardize) {
  const Index size = problem.structure.blocks.indicators();
  moments_ = Matrix::zeros(3, size);
  if (problem.options.sample_space) return;
  correlations = Matrix(size, size);
  if (!standardize_) raw_ = Matrix(size, size);
}

void Covariance::take_means() {
  const Index n = sample_.values.rows;
  if (!weights_ && ones_.rows == 0) {
    ones_ = Matrix(1, n);
    array(ones_) = 1;
  }
  const double* weights = weights_ ? weights_ : ones_.data;
  used_.resize(n);
  Index kept = 0;
  for (Index i = 0; i < n; ++i) {
    used_[kept] = i;
    kept += weights[i] > 0;
  }
  used_.resize(kept);
  count = array(weights, n).sum();

  // Row 1 first holds each column's count of observed values.
  const Source across = row_major(weights, 1, n, n);
  multiply(across, source(sample_.values), moments_.row_range(0, 1));
  array(moments_, 1) = count;
  if (sample_.has_gaps()) multiply(across, source(sample_.observed), moments_.row_range(1, 1));
  array(moments_, 0) /= array(moments_, 1).max(1.0);
}

void Covariance::center_row(Index row, double* out) const {
  auto centred = array(as_row(out, moments_.cols), 0);
  centred = array(sample_.values, row) - array(moments_, 0);
  if (sample_.has_gaps()) centred *= array(sample_.observed, row);
}

void Covariance::standardize_row(Index row, double* out) const {
  center_row(row, out);
  array(as_row(out, moments_.cols), 0) *= array(moments_, 2);
}

Span Covariance::unit_rows() {
  if (rows_.rows == 0) rows_ = Matrix(sample_.values.rows, sample_.values.cols);
  const Span rows = rows_.row_range(0, std::ssize(used_));
  for (Index i = 0; i < rows.rows && !has_unit_rows_; ++i) {
    standardize_row(used_[i], rows.row(i));
    array(rows, i) *= std::sqrt(weight_of(i) / count);
  }
  has_unit_rows_ = true;
  return rows;
}

// Turns the variances in row 1 into standard deviations.
Outcome Covariance::take_deviations() {
  Outcome outcome;
  for (Index j = moments_.cols; j-- > 0;) {
    const double deviation = std::sqrt(moments_(1, j));
    // What the rounding of its mean can leave of a constant column.
    const bool varies = deviation > count * kEpsilon * std::abs(mean(j));
    moments_(1, j) = varies ? deviation : 0;
    moments_(2, j) = varies ? 1 / deviation : 0;
    if (!varies) outcome = {Status::constant_indicator, j};
  }
  return outcome;
}

// Each correlation comes from the rows that hold both indicators, with those rows' own means and
// variances. One Gram matrix of the values, their squares and the mask has all the sums.
Outcome Covariance::take_pairwise_correlations() {
  const Index size = moments_.cols;
  if (rows_.rows == 0) rows_ = Matrix(sample_.values.rows, 3 * size);
  for (const Index i : used_) {
    center_row(i, rows_.row(i));
    array(rows_.col_range(size, size), i) = array(rows_.row(i), size).square();
    array(rows_.col_range(2 * size, size), i) = array(sample_.observed, i);
  }
  const Matrix sums = gram(source(rows_), Rows(used_), weights_, {});
  const auto over_pair = [&](Index power, Index i, Index j) {
    return sums((power + 2) % 3 * size + i, 2 * size + j);
  };
  for (Index j = 0; j < size; ++j) moments_(1, j) = sums(j, j) / std::max(over_pair(0, j, j), 1.0);
  const Outcome outcome = take_deviations();
  for (Index i = 0; i < size; ++i) {
    for (Index j = 0; j <= i; ++j) {
      correlations(i, j) = correlations(j, i) = 0;
      if (sd(i) == 0 || sd(j) == 0) continue;
      const double rows = over_pair(0, i, j), x = over_pair(1, i, j), y = over_pair(1, j, i);
      const double xx = over_pair(2, i, j) - x * x / rows, yy = over_pair(2, j, i) - y * y / rows;
      if (!(xx > kCollinear * over_pair(2, i, j) && yy > kCollinear * over_pair(2, j, i))) {
        return {Status::unpaired_indicator, i * size + j};
      }
      correlations(i, j) = correlations(j, i) =
          i == j ? 1 : (sums(i, j) - x * y / rows) / (std::sqrt(xx) * std::sqrt(yy));
    }
  }
  return outcome;
}

Outcome Covariance::compute(const double* weights) {
  const Index size = moments_.cols;
  weights_ = weights;
  has_unit_rows_ = false;
  count = sample_.count;
  if (sample_.has_rows()) take_means();

  Outcome outcome;
  if (correlations.rows == 0) {
    array(moments_, 1) = 0;
    for (Index i = 0; i < std::ssize(used_); ++i) {
      center_row(used_[i], moments_.row(2));
      array(moments_, 1) += weight_of(i) / count * array(moments_, 2).square();
    }
    return take_deviations();
  } else if (sample_.has_gaps() && sample_.missing == Missing::pairwise) {
    outcome = take_pairwise_correlations();
  } else {
    Matrix sums;
    if (sample_.has_gaps()) {
      if (rows_.rows == 0) rows_ = Matrix(sample_.values.rows, size);
      for (const Index i : used_) center_row(i, rows_.row(i));
      sums = gram(source(rows_), Rows(used_), weights, {});
    } else if (sample_.has_rows()) {
      sums = gram(source(sample_.values).shifted(moments_.row(0)), Rows(used_), weights, {});
    }
    const Span products = sample_.has_rows() ? sums : sample_.covariance;
    const double share = sample_.has_rows() ? 1 / count : 1;
    for (Index j = 0; j < size; ++j) moments_(1, j) = share * products(j, j);
    outcome = take_deviations();
    for (Index i = 0; i < size; ++i) {
      array(correlations, i) = share * array(products, i) * (moments_(2, i) * array(moments_, 2));
      correlations(i, i) = sd(i) > 0 ? 1 : 0;
    }
  }
  for (Index i = 0; i < raw_.rows; ++i) {
    array(raw_, i) = array(correlations, i) * (sd(i) * array(moments_, 1));
  }
  return outcome;
}

}  // namespace latentfit::path
