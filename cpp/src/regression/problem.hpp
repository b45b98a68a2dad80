// Training data as the engine sees it: checked, shifted near its mean, and with its moments.
#pragma once

#include "linalg/products.hpp"

namespace latentfit {

enum class Scaling { none, x, xy };

// The caller's data, read in place. `weights` has one entry per row, or is null.
struct Data {
  Source x, y;
  const double* weights = nullptr;
};

// Weighted sums over some rows of shifted X (d columns) and Y (m columns). They share one matrix,
// so that sets of rows are added and subtracted as a whole.
class Moments {
 public:
  Moments() = default;
  Moments(Index d, Index m) : all(m + 2, round_up(d, kLine) + m + 1), d_(d), m_(m) {}

  // Overwrites the sums by those over `rows`.
  void measure(const Data& data, Selection rows);

  // Overwrites each of `sums` by those with the weights in that row of `weights`, all in one pass.
  static void measure_each(const Data& data, Span weights, std::span<Moments> sums);

  Span x() const { return all.col_range(0, d_); }  // rows: squares, sums, then y'X per response
  Span y() const { return all.row_range(0, 2).col_range(round_up(d_, kLine), m_); }
  double& weight() const { return all(1, all.cols - 1); }
  double& count() const { return all(0, all.cols - 1); }  // rows of positive weight

  Matrix all;

 private:
  Index d_ = 0, m_ = 0;
};

// Weights count as repeated rows, unless their mean is below 1: then they are relative, and act as
// if rescaled to a mean of 1.
inline double variance_divisor(double weight, double count) {
  return weight - std::min(1.0, weight / count);
}

// Values must be smaller than this, and a column's variation larger than its reciprocal, so that
// sums of squares neither overflow nor underflow.
inline constexpr double kLargestValue = 1e140;

// Throws std::invalid_argument naming the first element of z that is not finite or is too large.
void require_finite(const Source& z, const char* name, bool but_for_nan = false);

// Throws std::invalid_argument naming a weight that is negative or out of range. Null passes.
void check_weights(const double* weights, Index rows);

// Throws std::invalid_argument if the shapes do not agree or are empty, or a weight is bad.
void check_shapes(const Data& data);

class Problem {
 public:
  // Throws std::invalid_argument, naming the cause, if the data cannot be fitted.
  Problem(const Data& input, Scaling scaling);
  // The same rows in other coordinates, which must be an orthogonal change of `original`'s.
  Problem(Matrix coordinates, const Problem& original);
  // The same X, which `original` goes on holding, with other responses that are already shifted.
  Problem(const Problem& original, const Source& y);

  Index rows() const { return data.x.rows; }
  Index variables() const { return data.x.cols; }
  Index responses() const { return data.y.cols; }
  // Whether X stays in a core's cache. It is then copied, since centred, aligned rows read faster.
  bool is_small() const { return rows() * round_up(variables(), kLine) <= 4 * kBlock; }
  const double* x_shift() const { return x_vectors_.row(0); }
  const double* y_shift() const { return y_vectors_.row(0); }
  // Per column: the sum of squares that rounding the stored values to doubles may account for.
  const double* x_noise() const { return x_vectors_.row(1); }
  const double* y_noise() const { return y_vectors_.row(1); }

  Data data;  // shifted
  Scaling scaling;
  Moments total;
  bool is_rotated = false;
  bool has_uneven_weights = false;  // the positive ones span more than a factor of 10,000

 private:
  void measure(const Data& input);

  Matrix x_vectors_, y_vectors_, x_copy_;
};

}  // namespace latentfit
