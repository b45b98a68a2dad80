#include "regression/problem.hpp"

#include <cmath>

#include "linalg/sample.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

// The mean of a few rows. It is exact for a constant column, which then centres to exactly 0.
void estimate_mean(const Source& z, Rows sample, double* mean) {
  const Span out = as_row(mean, z.cols);
  load(z, sample, 0, out);
  const Index count = Index(sample.size()), width = std::min<Index>(z.cols, 1024);
  const Matrix block(count, width), share(1, count);
  array(share) = 1 / double(count);
  for (Index j = 0; j < z.cols; j += width) {
    const Span part = block.col_range(0, std::min(width, z.cols - j));
    load(z.shifted(mean).col_range(j, part.cols), sample, 0, part);
    multiply(source(share), source(part), out.col_range(j, part.cols), Write::add);
  }
}

// Moves the shift to the mean, and returns true, if it is so far off that the variance cancels.
bool recenter(Span sums, double weight, double* shift) {
  const auto mean = array(sums, 1) * (1 / weight);
  if ((mean * array(sums, 1) - 0.95 * array(sums, 0)).maxCoeff() <= 0) return false;
  Row::Map(shift, sums.cols) += mean;
  return true;
}

void check_range(const Source& z, Span sums, const double* weights, const char* name,
                 bool each_column) {
  const auto squares = array(sums, 0);
  constexpr double largest = kLargestValue * kLargestValue;
  if (!(squares.sum() < largest)) {
    Source stored = z;
    require_finite(stored.shifted(nullptr), name);
    if (!std::isfinite(squares.sum())) refuse(name, " is too large to square; rescale it");
  }
  if ((each_column ? squares.minCoeff() : squares.maxCoeff()) > 1 / largest) return;
  // Squares that vanish come from a constant column, which is fine, or from underflow.
  const Matrix column(1, z.rows);
  for (Index j = 0; j < z.cols; ++j) {
    if (squares[j] > 1 / largest || std::abs(z.col_shift[j]) > 1e-100) continue;
    load(z.col_range(j, 1).transposed(), 1, 0, column);
    for (Index i = 0; i < z.rows; ++i) {
      if (column(0, i) == 0 || (weights && weights[i] == 0)) continue;
      refuse("column ", j, " of ", name, " varies by less than ", 1 / kLargestValue,
             ", which is too little to square; rescale it or drop it");
    }
  }
}

}  // namespace

void check_shapes(const Data& data) {
  if (data.x.rows != data.y.rows) {
    refuse("X has ", data.x.rows, " rows but y has ", data.y.rows, "; they must be equal");
  }
  if (data.x.cols < 1 || data.y.cols < 1) refuse("X and y each need at least 1 column");
  if (data.x.rows < 1) refuse("X has no rows");
  check_weights(data.weights, data.x.rows);
}

void check_weights(const double* weights, Index rows) {
  if (!weights) return;
  for (Index i = 0; i < rows; ++i) {
    if (weights[i] < 0) refuse("sample_weight is negative at row ", i, " (", weights[i], ")");
    if (std::isnan(weights[i])) refuse("sample_weight is NaN at row ", i);
    if (weights[i] > 1e20) refuse("sample_weight is ", weights[i], " at row ", i, ", above 1e20");
  }
  const double largest = array(weights, rows).maxCoeff();
  if (largest == 0) refuse("every sample_weight is zero");
  if (largest < 1e-20) refuse("every sample_weight is below 1e-20; rescale them");
}

void require_finite(const Source& z, const char* name, bool but_for_nan) {
  const Matrix row(1, z.cols);
  for (Index i = 0; i < z.rows; ++i) {
    if (i % 1024 == 0) checkpoint();
    load(z, z.rows, i, row);
    for (Index j = 0; j < z.cols; ++j) {
      const double value = row(0, j);
      if (std::abs(value) < kLargestValue || (but_for_nan && std::isnan(value))) continue;
      if (std::isfinite(value)) {
        refuse(name, " contains ", value, " at row ", i, ", column ", j, "; values must be below ",
               kLargestValue);
      }
      refuse(name, " contains ", std::isnan(value) ? "NaN" : "infinity", " at row ", i, ", column ",
             j, " (counting from 0)");
    }
  }
}

void Moments::measure(const Data& data, Selection rows) {
  if (rows.count == 0) {
    array(all) = 0;
    return;
  }
  const double work = double(rows.count * d_) * double(m_ + 8);
  const Index y_column = round_up(d_, kLine);
  const Index max_parts = std::min<Index>(32, rows.count / (16 * (m_ + 2)));
  sum_in_parts(rows.count, max_parts, work, all, [&](Index begin, Index count, Span sums) {
    BlockReader reader(data.x, rows);
    const Index height = std::min(reader.height(), count);
    const Matrix factors(m_ + 1, height);  // w, then w * y per response
    reader.for_each(begin, count, [&](const Source& block, Index first, Index column) {
      const Span by = factors.col_range(0, block.rows);
      if (column == 0) {
        for (Index i = 0; i < block.rows; ++i) {
          by(0, i) = data.weights ? data.weights[rows[first + i]] : 1;
          sums(0, all.cols - 1) += by(0, i) > 0;
        }
        sums(1, all.cols - 1) += array(by, 0).sum();
        for (Index k = 0; k < m_; ++k) {
          // As a one-column matrix, whose rows are one element apart.
          load(data.y.col_range(k, 1), rows, first, {by.row(k + 1), block.rows, 1, 1});
          sums(0, y_column + k) += (array(by, 0) * array(by, k + 1).square()).sum();
          array(by, k + 1) *= array(by, 0);
          sums(1, y_column + k) += array(by, k + 1).sum();
        }
      }
      kernels().multiply(source(by), block, sums.row_range(1, m_ + 1).col_range(column, block.cols),
                         Write::add);
      kernels().add_squares(by.data, block, sums.data + column);
    });
  });
}

void Moments::measure_each(const Data& data, Span weights, std::span<Moments> sums) {
  const Index n = data.x.rows, d = data.x.cols, m = data.y.cols, count = weights.rows;
  const Matrix y = copy_of(data.y.transposed()), factors(count * (m + 1), n);
  for (Index f = 0; f < count; ++f) {
    const Moments& own = sums[std::size_t(f)];
    const auto w = array(factors, f * (m + 1)) = array(weights, f);
    array(own.all) = 0;
    own.weight() = w.sum();
    own.count() = double((w > 0).count());
    for (Index k = 0; k < m; ++k) {
      const auto wy = array(factors, f * (m + 1) + k + 1) = w * array(y, k);
      own.y()(0, k) = (wy * array(y, k)).sum();
      own.y()(1, k) = wy.sum();
    }
  }
  const Matrix cross = Matrix::zeros(factors.rows, d), squares = Matrix::zeros(count, d);
  const Matrix buffer(std::min(n, std::max<Index>(16, kBlock / d)), d);
  for (Index first = 0; first < n; first += buffer.rows) {
    const Span block = buffer.row_range(0, std::min(buffer.rows, n - first));
    load(data.x, n, first, block);
    multiply(source(factors.col_range(first, block.rows)), source(block), cross, Write::add);
    array(block) = array(block).square();
    multiply(source(weights.col_range(first, block.rows)), source(block), squares, Write::add);
  }
  for (Index f = 0; f < count; ++f) {
    const Span x = sums[std::size_t(f)].x();
    array(x, 0) = array(squares, f);
    array(x.row_range(1, m + 1)) = array(cross.row_range(f * (m + 1), m + 1));
  }
}

Problem::Problem(const Data& input, Scaling scaling_) : data(input), scaling(scaling_) {
  check_shapes(input);
  if (input.weights) {
    const auto w = array(input.weights, rows());
    has_uneven_weights = (w > 0 && w < 1e-4 * w.maxCoeff()).any();
  }
  x_vectors_ = Matrix(2, variables());
  y_vectors_ = Matrix(2, responses());
  total = Moments(variables(), responses());
  const auto sample = sample_rows(rows(), input.weights, 8);
  estimate_mean(input.x, sample, x_vectors_.data);
  estimate_mean(input.y, sample, y_vectors_.data);
  measure(input);
  check_range(input.x.shifted(x_shift()), total.x(), data.weights, "X", false);
  check_range(data.y, total.y(), data.weights, "y", true);
  const bool x_moved = recenter(total.x(), total.weight(), x_vectors_.data);
  if (recenter(total.y(), total.weight(), y_vectors_.data) || x_moved) measure(input);

  for (const Matrix* vectors : {&x_vectors_, &y_vectors_}) {
    array(*vectors, 1) = total.weight() * (kEpsilon * array(*vectors, 0)).square() + 1e-290;
  }
}

Problem::Problem(Matrix coordinates, const Problem& original)
    : data{source(coordinates), original.data.y, original.data.weights},
      scaling(original.scaling),
      total(coordinates.cols, original.responses()),
      is_rotated(true),
      has_uneven_weights(original.has_uneven_weights),
      x_vectors_(Matrix::zeros(2, coordinates.cols)),
      y_vectors_(copy_of(source(original.y_vectors_))),
      x_copy_(std::move(coordinates)) {
  array(x_vectors_, 1) = array(original.x_vectors_, 1).maxCoeff();
  total.measure(data, rows());
}

Problem::Problem(const Problem& original, const Source& y)
    : data{original.data.x, y, original.data.weights},
      scaling(original.scaling),
      total(original.variables(), original.responses()),
      is_rotated(original.is_rotated),
      has_uneven_weights(original.has_uneven_weights),
      x_vectors_(copy_of(source(original.x_vectors_))),
      y_vectors_(copy_of(source(original.y_vectors_))) {
  total.measure(data, rows());
}

void Problem::measure(const Data& input) {
  data.x = input.x.shifted(x_shift());
  data.y = input.y.shifted(y_shift());
  if (is_small()) {
    x_copy_ = copy_of(data.x);
    data.x = source(x_copy_);
  }
  total.measure(data, rows());
}

}  // namespace latentfit
