#include "path/derivation.hpp"

namespace latentfit::path {

Derivation::Derivation(const Problem& problem, Sample& out, bool record_courses)
    : earlier(*problem.earlier, record_courses),
      columns_(problem.columns),
      blocks_(problem.earlier->structure.blocks),
      out_(out),
      variables_(blocks_.indicators() + blocks_.count()) {}

void Derivation::write() {
  if (!out_.has_rows()) return write_covariances();
  const Covariance& moments = earlier.covariance;
  const Sample& before = moments.sample();
  const double shrink = std::sqrt((moments.count - 1) / moments.count);
  for (Index j = 0; j < std::ssize(columns_); ++j) {
    out_.shift(0, j) = is_indicator(columns_[j]) ? before.shift(0, columns_[j].first) : 0;
  }
  for (Index i = 0; i < out_.values.rows; ++i) {
    moments.standardize_row(i, variables_.data());
    earlier.score(variables_.data(), &variables_[blocks_.indicators()]);
    variables_ *= shrink;
    double* row = out_.values.row(i);
    for (Index j = 0; j < std::ssize(columns_); ++j) {
      const Column column = columns_[j];
      bool missing = false;
      if (is_indicator(column)) {
        missing = before.has_gaps() && before.observed(i, column.first) == 0;
        row[j] = !missing          ? before.values(i, column.first)
                 : out_.has_gaps() ? 0
                                   : moments.mean(column.first);
      } else {
        row[j] = variables_[column.first] * (column.is_product() ? variables_[column.second] : 1);
      }
      if (out_.has_gaps()) out_.observed(i, j) = !missing;
    }
  }
}

// Without rows there are no products, so the columns are T times the earlier ones.
void Derivation::write_covariances() {
  const Matrix t = Matrix::zeros(std::ssize(columns_), blocks_.indicators());
  for (Index j = 0; j < t.rows; ++j) {
    const Index q = columns_[j].first - blocks_.indicators();
    if (q < 0) {
      t(j, columns_[j].first) = 1;
    } else {
      array(blocks_.columns(t, q), j) = array(blocks_.columns(earlier.solution.weights, q), 0);
    }
  }
  const Matrix half(t.rows, t.cols);
  multiply(source(t), source(earlier.covariance.correlations), half);
  multiply(source(half), source(t).transposed(), out_.covariance);
}

double Derivation::anchor(Index j, const Covariance& covariance) const {
  const auto weight = [&](Index variable) {
    return variable < blocks_.indicators() ? earlier.solution.weights(0, variable) : 1;
  };
  const Column column = columns_[j];
  return weight(column.first) *
         (column.is_product() ? weight(column.second) * covariance.sd(j) : 1);
}

}  // namespace latentfit::path
