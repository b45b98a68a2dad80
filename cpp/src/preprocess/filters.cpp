// Moving-window steps: Savitzky-Golay and the gap-segment derivative.
//
// Each segment of the axis is filtered alone, and loses the channels at its ends that have no whole
// window. Derivatives are per unit of the axis.
#include <cmath>

#include "kernels/kernels.hpp"
#include "preprocess/polynomials.hpp"
#include "preprocess/step.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

constexpr Index kMaxWindow = 1001, kMaxOrder = 10;
constexpr Index kMaxTaps = 5'000'000;  // on an uneven axis, where each channel has its own

struct Filter final : Step {
  // Consecutive outputs that share their taps. The first window starts at `first`.
  std::vector<Segment> runs;
  std::vector<double> taps;
  Index width = 0;

  void apply(double* in, double* out, Span) const override {
    const double* own = taps.data();
    for (const Segment run : runs) {
      if (run.size == 1) {
        *out = (array(own, width) * array(in + run.first, width)).sum();
      } else {
        kernels().correlate(own, width, in + run.first, out, run.size);
      }
      out += run.size;
      own += width;
    }
  }
};

// A segment's step, or 0 if its channels stray from an even grid by more than rounding.
double even_step(const Axis& axis, Segment segment) {
  const auto [first, size] = segment;
  const double step = size > 1 ? (axis[first + size - 1] - axis[first]) / double(size - 1) : 1;
  for (Index j = 0; j < size; ++j) {
    if (std::abs(axis[first + j] - axis[first] - double(j) * step) > axis.tolerance(first + j))
      return 0;
  }
  return step;
}

// taps_at(x) gives the taps for a window whose channels lie at x, measured from its middle.
template <class Taps>
std::unique_ptr<Step> make_filter(const Axis& input, Index width, bool needs_even,
                                  const Taps& taps_at) {
  auto filter = std::make_unique<Filter>();
  filter->width = width;
  const auto add_run = [&](Segment run, const Row& x) {
    if (std::ssize(filter->taps) > kMaxTaps)
      refuse("the window is too wide for an uneven axis of this size");
    const Row taps = taps_at(x);
    filter->runs.push_back(run);
    filter->taps.insert(filter->taps.end(), taps.begin(), taps.end());
  };
  for (const auto [first, size] : input.segments) {
    if (size < width) {
      refuse("the window of ", width, " is wider than the ", size, " feature(s) from ",
             input[first], " to ", input[first + size - 1], ", and it may not reach across a gap");
    }
    const double step = even_step(input, {first, size}), half = double(width - 1) / 2;
    if (step == 0 && needs_even) refuse("the axis is not evenly spaced; resample it first");
    if (step != 0) add_run({first, size - width + 1}, step * Row::LinSpaced(width, -half, half));
    for (Index j = first; j + width <= first + size; ++j) {
      const double middle = (input[j + width / 2] + input[j + (width - 1) / 2]) / 2;
      filter->axis.add(middle, j == first);
      if (step == 0) add_run({j, 1}, array(input.values.data() + j, width) - middle);
    }
  }
  return filter;
}

}  // namespace

std::unique_ptr<Step> make_savitzky_golay(Parameters parameters, const Axis& input) {
  const Index width = whole_number(parameters[0], "the window", 3, kMaxWindow);
  if (width % 2 == 0) refuse("the window must be odd, got ", width);
  const Index order =
      whole_number(parameters[1], "the polynomial order", 0, std::min(width - 1, kMaxOrder));
  const Index derivative = whole_number(parameters[2], "the derivative", 0, kMaxOrder);
  if (derivative > order) {
    refuse("derivative ", derivative, " of a polynomial of order ", order, " is zero everywhere");
  }
  return make_filter(input, width, false, [&](const Row& x) {
    const double reach = x.abs().maxCoeff();
    const Polynomials basis = orthonormal_polynomials(x / reach, order);
    Row taps = Row::Zero(width);
    for (Index k = 0; k <= order; ++k)
      taps += basis.coefficients(k, derivative) * array(basis.values, k);
    for (Index k = 1; k <= derivative; ++k) taps *= double(k) / reach;
    return taps;
  });
}

std::unique_ptr<Step> make_gap_segment(Parameters parameters, const Axis& input) {
  const Index derivative = whole_number(parameters[0], "the derivative", 1, 4);
  const Index gap = whole_number(parameters[1], "the gap", 0, kMaxWindow);
  const Index segment = whole_number(parameters[2], "the segment", 1, kMaxWindow);
  const Index distance = gap + segment, width = segment + derivative * distance;
  return make_filter(input, width, true, [&](const Row& x) {
    // A moving mean, and then a difference over `distance` for each order.
    Row taps = Row::Zero(width);
    taps.head(segment) = 1 / double(segment);
    for (Index k = 0; k < derivative; ++k) {
      Row later = Row::Zero(width);
      later.tail(width - distance) = taps.head(width - distance);
      taps = (later - taps) / (x[distance] - x[0]);
    }
    return taps;
  });
}

}  // namespace latentfit
