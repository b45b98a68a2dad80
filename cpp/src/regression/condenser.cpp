#include "regression/condenser.hpp"

#include <cmath>
#include <utility>

#include "linalg/factors.hpp"
#include "linalg/gram.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

// The median of three rows is exact for a constant column, and unmoved by a spike.
void estimate_middle(const Source& z, Selection rows, Span out) {
  const Matrix three(3, z.cols);
  for (Index i = 0; i < 3; ++i) load(z, rows, i * (rows.count - 1) / 2, three.row_range(i, 1));
  array(out, 0) = array(three, 0)
                      .min(array(three, 1))
                      .max(array(three, 0).max(array(three, 1)).min(array(three, 2)));
}

Matrix grown(const Matrix& old, Index rows, Index cols) {
  Matrix larger(rows, cols);
  array(larger.row_range(0, old.rows).col_range(0, old.cols)) = array(old);
  return larger;
}

}  // namespace

Matrix stacked(const Matrix& upper, const Source& lower) {
  Matrix both = grown(upper, upper.rows + lower.rows, lower.cols);
  if (lower.rows > 0) load(lower, lower.rows, 0, both.row_range(upper.rows, lower.rows));
  return both;
}

void Condensed::check(Index width) const {
  if (rows.cols != width || weights.rows != 1 || weights.cols != rows.rows ||
      columns.rows != kRows || columns.cols != width || noise.cols != width) {
    refuse("the condensed rows have shapes that do not belong together");
  }
}

Condenser::Condenser(Index variables, Index responses, bool careful)
    : d_(variables),
      width_(variables + responses),
      capacity_(std::max(2 * width_, std::min<Index>(16384, (1 << 20) / (width_ + 1)))),
      careful_(careful),
      noise_(0, width_) {
  if (variables < 1 || responses < 1) refuse("X and y each need at least 1 column");
}

void Condenser::add(const Data& data, Selection rows) {
  if (data.x.cols != d_ || data.y.cols != width_ - d_) {
    refuse("X and y have ", data.x.cols, " and ", data.y.cols, " columns, but had ", d_, " and ",
           width_ - d_, " before");
  }
  if (rows.count == 0) return;
  if (!columns_.data) {
    columns_ = Matrix::zeros(Condensed::kRows, width_);
    estimate_middle(data.x, rows, columns_.col_range(0, d_));
    estimate_middle(data.y, rows, columns_.col_range(d_, width_ - d_));
  }
  append(data, rows, columns_.row(Condensed::kShift));
  for (Index i = 0; i < rows.count; ++i) count_ += !data.weights || data.weights[rows[i]] > 0;
}

void Condenser::add(const Condensed& other) {
  other.check(width_);
  if (other.rows.rows == 0) return;
  if (!columns_.data) {
    columns_ = Matrix::zeros(Condensed::kRows, width_);
    array(columns_, Condensed::kShift) = array(other.columns, Condensed::kShift);
  }
  const Row apart = array(columns_, Condensed::kShift) - array(other.columns, Condensed::kShift);
  const Source rows = source(other.rows);
  append({rows.col_range(0, d_), rows.col_range(d_, width_ - d_), other.weights.data}, rows.rows,
         apart.data());
  array(columns_, Condensed::kNoise) += array(other.columns, Condensed::kNoise);
  noise_ = stacked(noise_, source(other.noise));
  if (noise_.rows > 2 * width_) noise_ = triangular_factor(source(noise_), nullptr);
  count_ += other.count;
}

void Condenser::append(const Data& data, Selection rows, const double* shift) {
  for (Index first = 0, count; first < rows.count; first += count) {
    count = std::min(capacity_ - held_, rows.count - first);
    if (held_ + count > pending_.rows) {
      const Index room = std::min(capacity_, std::max(held_ + count, 2 * held_));
      pending_ = grown(pending_, room, width_ + 1);
      weights_ = grown(weights_, 1, room);
    }
    parallel_ranges(count, 128, 16.0 * double(count * width_), [&](Index begin, Index size) {
      const Span block = pending_.row_range(held_ + begin, size);
      load(data.x.shifted(shift), rows, first + begin, block.col_range(1, d_));
      load(data.y.shifted(shift + d_), rows, first + begin, block.col_range(1 + d_, width_ - d_));
      for (Index i = 0; i < size; ++i) {
        block(i, 0) = 1;
        weights_(0, held_ + begin + i) = data.weights ? data.weights[rows[first + begin + i]] : 1;
        if (kernels().weighted_square(block.row(i), nullptr, block.cols) <
            kLargestValue * kLargestValue)
          continue;
        require_finite(data.x, "X");
        require_finite(data.y, "y");
      }
    });
    weight_ += array(weights_.col_range(held_, count)).sum();
    held_ += count;
    if (held_ == capacity_) absorb();
  }
}

void Condenser::absorb() {
  if (held_ == 0) return;
  if (width_ > kMostCondensedColumns) {
    refuse("more than ", capacity_, " rows of ", width_,
           " columns cannot be fitted in chunks; the limit is ", kMostCondensedColumns, " columns");
  }
  const Source rows = source(pending_.row_range(0, std::exchange(held_, 0)));
  const double* weights = (array(weights_.data, rows.rows) == 1).all() ? nullptr : weights_.data;
  if (careful_) {
    const Matrix both = stacked(sums_, source(triangular_factor(rows, weights)));
    kernels().triangularize(both);
    sums_ = copy_of(source(both.row_range(0, rows.cols)));
    return;
  }
  if (sums_.data) {
    array(sums_) += array(gram(rows, rows.rows, weights, head_));
    return;
  }
  // The count of components to come is not known here, so the head is as deep as it may be.
  const Matrix of_x = find_head(rows.col_range(1, d_), weights, d_, 100);
  head_ = Matrix::zeros(of_x.rows, rows.cols);
  if (of_x.rows > 0) array(head_.col_range(1, d_)) = array(of_x);
  sums_ = gram(rows, rows.rows, weights, head_);
}

Matrix Condenser::centred_factor(Span mean) {
  if (careful_) {
    array(mean, 0) = array(sums_, 0) / sums_(0, 0);
    array(sums_, 0) = 0;
    return std::move(sums_);
  }
  const Index k = head_.rows, size = sums_.rows;
  const Row diagonal = array(sums_).matrix().diagonal().transpose();
  Matrix factor(size + 1, size);  // and then the mean, which is mapped back in the same way
  const Span square = factor.row_range(0, size);
  array(factor, size) = array(sums_, k) / sums_(k, k);
  // The diagonal is raised by more than the rounding that could make the matrix indefinite.
  double jitter = 16 * kEpsilon;
  for (;; jitter *= 8) {
    for (Index i = 0; i < size; ++i) {
      array(square, i) = array(sums_, i) - sums_(k, i) * array(factor, size);
      square(i, i) = diagonal[i] > 0 ? square(i, i) + jitter * diagonal[i] : 1;
    }
    array(square, k) = 0;
    array(square).col(k) = 0;
    square(k, k) = 1;
    if (cholesky(square)) break;
    if (jitter > 1) refuse("X or y is too large to square; rescale it");
  }
  for (Index i = 0; i < size; ++i) {
    if (diagonal[i] == 0) square(i, i) = 0;
  }
  sums_ = Matrix();
  array(columns_, Condensed::kNoise) += jitter * diagonal.tail(width_);
  const Span rest = factor.col_range(k, width_ + 1);
  if (k > 0) multiply(source(factor.col_range(0, k)), source(head_), rest, Write::add);
  for (Index i = 0; i < k; ++i) array(head_, i) *= std::sqrt(jitter * diagonal[i]);
  noise_ = stacked(noise_, source(head_.col_range(1, width_)));
  array(mean, 0) = array(rest, size);
  return copy_of(source(rest.row_range(0, size)));
}

Condensed Condenser::finish() {
  if (weight_ == 0)
    return {Matrix(0, width_), Matrix(1, 0), Matrix::zeros(Condensed::kRows, width_),
            Matrix(0, width_)};
  if (!sums_.data && held_ <= 2 * width_) {
    return {copy_of(source(pending_.row_range(0, held_).col_range(1, width_))),
            copy_of(source(weights_.col_range(0, held_))), std::move(columns_), std::move(noise_),
            count_};
  }
  absorb();
  pending_ = Matrix();
  const Matrix mean(1, width_ + 1), whole = centred_factor(mean);
  const Span factor = whole.col_range(1, width_);
  // A reflection spreads the factor's r rows over r + 1 that sum to zero.
  const Index r = factor.rows;
  const double last = 1 / std::sqrt(double(r + 1)), share = weight_ / double(r + 1);
  Row sum = Row::Zero(width_);
  for (Index i = 0; i < r; ++i) sum += array(factor, i);
  Condensed result{Matrix(r + 1, width_), Matrix(1, r + 1), std::move(columns_), std::move(noise_),
                   count_};
  for (Index i = 0; i < r; ++i)
    array(result.rows, i) = array(factor, i) - (1 + last) / double(r) * sum;
  array(result.rows, r) = last * sum;
  array(result.rows) /= std::sqrt(share);
  array(result.rows).rowwise() += array(mean, 0).tail(width_);
  array(result.weights) = share;
  return result;
}

}  // namespace latentfit
