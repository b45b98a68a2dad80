#include "path/sample_space.hpp"

#include <cmath>

#include "linalg/gram.hpp"
#include "path/dense.hpp"

namespace latentfit::path {

RowBasis::RowBasis(Span rows) : rows_(rows), factor_(Matrix::zeros(rows.rows, rows.rows)) {
  const Index n = rows.rows;
  const Matrix products = gram(source(rows).transposed(), rows.cols, nullptr, {});
  Row left(n), column(n);
  for (Index i = 0; i < n; ++i) left[i] = products(i, i);
  const double rounding = 8 * kEpsilon * std::sqrt(double(n + rows.cols)) * left.maxCoeff();
  for (Index k = 0, pivot = 0; k < n && left.maxCoeff(&pivot) > rounding; ++k) {
    auto next = array(factor_, k);
    for (Index i = 0; i < k; ++i) column[i] = factor_(i, pivot);
    if (k > 0) combine_rows(column.data(), factor_.row_range(0, k), next.data());
    next = (array(products, pivot) - next) / std::sqrt(left[pivot]);
    for (const Index earlier : pivots_) next[earlier] = 0;
    left -= next.square();
    left[pivot] = 0;
    pivots_.push_back(pivot);
    checkpoint();
  }
}

// The pivots' rows are L V', with L triangular, so V v is a combination of those rows.
void RowBasis::expand(const double* v, double* out) const {
  Row shares = Row::Zero(rows_.rows);
  for (Index k = std::ssize(pivots_); k-- > 0;) {
    shares[pivots_[k]] =
        (v[k] - dot(factor_.row(k), shares.data(), rows_.rows)) / factor_(k, pivots_[k]);
  }
  combine_rows(shares.data(), rows_, out);
}

void RowBasis::project(const double* w, double* v) const {
  for (Index k = 0; k < std::ssize(pivots_); ++k) {
    double rest = dot(rows_.row(pivots_[k]), w, rows_.cols);
    for (Index i = 0; i < k; ++i) rest -= factor_(i, pivots_[k]) * v[i];
    v[k] = rest / factor_(k, pivots_[k]);
  }
}

// tau = sum of var(r_ij) over sum of r_ij^2, for i != j. Both sums come from the rows' lengths and
// from the smaller of A'A and A A'.
double estimate_tau(Span block, const double* floors, const Covariance& covariance) {
  Row scale = Row::Zero(block.cols);
  for (Index i = 0; i < block.rows; ++i) scale += array(block, i).square();
  double varying = 0;
  for (Index j = 0; j < block.cols; ++j) {
    scale[j] = scale[j] > floors[j] ? 1 / std::sqrt(scale[j]) : 0;
    varying += scale[j] > 0;
  }
  if (varying < 2) return 1;
  const Matrix unit(block.rows, block.cols);
  double fourth_moments = 0;
  for (Index i = 0; i < block.rows; ++i) {
    const auto squares = (array(unit, i) = array(block, i) * scale).square();
    fourth_moments += (square(squares.sum()) - squares.square().sum()) / covariance.weight_of(i);
  }
  const Source tall = block.rows >= block.cols ? source(unit) : source(unit).transposed();
  const double squares = array(gram(tall, tall.rows, nullptr, {})).square().sum() - varying;
  const double n = covariance.count;
  return squares > 0 ? std::clamp((n * fourth_moments - squares) / (n - 1) / squares, 0.0, 1.0) : 1;
}

}  // namespace latentfit::path
