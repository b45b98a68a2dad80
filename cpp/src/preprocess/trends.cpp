// Steps that remove a polynomial in the wavelength. With Q its orthonormal basis (as rows):
//
//   detrend:      x - Q'Q x
//   MSC, EMSC:    x = b reference + polynomial + residual by least squares, and the result is
//                 (x - polynomial) / b  =  (x - Q'Q x) / b + Q'Q reference
#include <cmath>

#include "kernels/kernels.hpp"
#include "preprocess/polynomials.hpp"
#include "preprocess/step.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

constexpr Index kMaxOrder = 10;

// Q, followed by `extra` rows for the caller to fill.
Matrix basis_over(const Axis& axis, double given_order, Index extra) {
  const Index order = whole_number(given_order, "the order", 0, kMaxOrder);
  if (axis.size() < order + 2) {
    refuse("order ", order, " needs at least ", order + 2, " channels, got ", axis.size(),
           " feature(s)");
  }
  const double middle = (axis[0] + axis.values.back()) / 2;
  const Row x = (array(axis.values.data(), axis.size()) - middle) / (axis.values.back() - middle);
  Matrix rows(order + 1 + extra, axis.size());
  array(rows.row_range(0, order + 1)) = array(orthonormal_polynomials(x, order).values);
  return rows;
}

void remove_trend(Span basis, const double* in, double* out) {
  static constexpr double minus_one[kMaxOrder + 1] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
  double along[kMaxOrder + 1];
  std::copy_n(in, basis.cols, out);
  kernels().normal_pass(source(basis), in, minus_one, along, out);
}

struct Detrend final : Step {
  Matrix basis;

  void apply(double* in, double* out, Span) const override { remove_trend(basis, in, out); }
  Span vectors() const override { return basis; }
};

struct Scatter final : Step {
  Matrix rows;      // Q; then the vector whose inner product with x is b; then Q'Q reference
  double gain = 0;  // the length of that vector

  void apply(double* in, double* out, Span) const override {
    remove_trend(rows.row_range(0, rows.rows - 2), in, out);
    auto x = Row::Map(out, rows.cols);
    const double b = (x * array(rows, rows.rows - 2)).sum();
    // A spectrum with no trace of the reference, such as a flat one, has no scale.
    const double rounding =
        64 * kEpsilon * gain * std::sqrt(kernels().weighted_square(in, nullptr, rows.cols));
    x = x * (std::abs(b) > rounding ? 1 / b : std::nan("")) + array(rows, rows.rows - 1);
  }
  Span vectors() const override { return rows; }
};

}  // namespace

std::unique_ptr<Step> make_detrend(Parameters parameters, const Axis& input) {
  auto step = std::make_unique<Detrend>();
  step->basis = basis_over(input, parameters[0], 0);
  return step;
}

std::unique_ptr<Step> make_scatter(Parameters parameters, const Axis& input) {
  if (std::ssize(parameters) != 1 + input.size()) {
    refuse("the reference has ", parameters.size() - 1, " channels, but the spectra have ",
           input.size());
  }
  auto step = std::make_unique<Scatter>();
  const Matrix& rows = step->rows = basis_over(input, parameters[0], 2);
  const auto reference = array(parameters.data() + 1, input.size());
  auto shape = array(rows, rows.rows - 2);
  remove_trend(rows.row_range(0, rows.rows - 2), reference.data(), shape.data());
  array(rows, rows.rows - 1) = reference - shape;
  const double squares = shape.square().sum();
  if (!(squares > 1e-24 * reference.square().sum())) {
    refuse("the reference spectrum is itself a polynomial of that order, or zero");
  }
  shape /= squares;
  step->gain = 1 / std::sqrt(squares);
  return step;
}

}  // namespace latentfit
