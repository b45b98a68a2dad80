// Steps that choose the channels: wavelength ranges, a list, and linear interpolation onto another
// axis.
#include <algorithm>

#include "preprocess/step.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

void require_axis(const Axis& input) {
  if (!input.is_given) refuse("it works in axis units, so the spectra need an axis");
}

struct Ranges final : Step {
  std::vector<Segment> kept;

  void apply(double* in, double* out, Span) const override {
    for (const Segment run : kept) out = std::copy_n(in + run.first, run.size, out);
  }
};

struct Resample final : Step {
  struct Between {
    Index left, right;
    double share;
  };
  std::vector<Between> points;

  void apply(double* in, double* out, Span) const override {
    for (const auto& [left, right, share] : points)
      *out++ = in[left] + share * (in[right] - in[left]);
  }
};

std::unique_ptr<Step> keeping(const std::vector<char>& keep, const Axis& input) {
  auto step = std::make_unique<Ranges>();
  for (const auto [first, size] : input.segments) {
    for (Index j = first; j < first + size; ++j) {
      if (!keep[std::size_t(j)]) continue;
      const bool starts = j == first || !keep[std::size_t(j - 1)];
      if (starts) step->kept.push_back({j, 0});
      ++step->kept.back().size;
      step->axis.add(input[j], starts);
    }
  }
  return step;
}

}  // namespace

std::unique_ptr<Step> make_ranges(Parameters ends, const Axis& input) {
  require_axis(input);
  if (ends.size() % 2 != 0 || ends.size() > 2000) refuse("give up to 1000 pairs of ends");
  std::vector<char> keep(input.values.size());
  for (std::size_t r = 0; r < ends.size(); r += 2) {
    const auto [low, high] = std::minmax(ends[r], ends[r + 1]);
    bool found = false;
    for (Index j = 0; j < input.size(); ++j) {
      if (input[j] < low - input.tolerance(j) || input[j] > high + input.tolerance(j)) continue;
      keep[std::size_t(j)] = found = true;
    }
    if (!found) refuse(low, " to ", high, " holds none of the ", input.describe());
  }
  return keeping(keep, input);
}

std::unique_ptr<Step> make_channels(Parameters numbers, const Axis& input) {
  std::vector<char> keep(input.values.size());
  Index previous = -1;
  for (const double number : numbers) {
    previous = whole_number(number, "the next channel", previous + 1, input.size() - 1);
    keep[std::size_t(previous)] = true;
  }
  return keeping(keep, input);
}

std::unique_ptr<Step> make_resample(Parameters targets, const Axis& input) {
  require_axis(input);
  const Axis wanted = Axis::of(targets);
  const double direction = input[0] <= input.values.back() ? 1 : -1;
  const auto segment_of = [&](Index j) {
    return std::ranges::upper_bound(input.segments, j, {}, &Segment::first);
  };
  auto step = std::make_unique<Resample>();
  for (const auto [first, size] : wanted.segments) {
    for (Index i = first; i < first + size; ++i) {
      const double target = wanted[i];
      const auto beyond = std::ranges::partition_point(
          input.values, [&](double x) { return direction * x < direction * target; });
      Index right = std::min<Index>(beyond - input.values.begin(), input.size() - 1);
      Index left = std::max<Index>(right - 1, 0);
      if (std::abs(input[right] - target) <= 1e-6 * input.tolerance(right)) {
        left = right;
      } else if (beyond == input.values.begin() || beyond == input.values.end() ||
                 segment_of(left) != segment_of(right)) {
        left = right =
            std::abs(input[left] - target) < std::abs(input[right] - target) ? left : right;
        if (std::abs(input[left] - target) > input.tolerance(left)) {
          refuse(target, " is outside the ", input.describe(), ", or in a gap between them");
        }
      }
      step->axis.add(target,
                     i == first || segment_of(left) != segment_of(step->points.back().left));
      step->points.push_back(
          {left, right, left == right ? 0 : (target - input[left]) / (input[right] - input[left])});
    }
  }
  return step;
}

}  // namespace latentfit
