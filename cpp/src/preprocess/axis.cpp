#include "preprocess/axis.hpp"

#include <algorithm>
#include <cmath>

#include "support/refuse.hpp"

namespace latentfit {
namespace {

void check_size(Index channels) {
  if (channels < 1 || channels > kMaxChannels) {
    refuse("a spectrum must have 1 to ", kMaxChannels, " channels, got ", channels);
  }
}

std::string describe_values(std::span<const double> values) {
  if (values.empty()) return "no channels";
  return joined(values.size(), " channels from ", values.front(), " to ", values.back());
}

}  // namespace

Axis Axis::numbered(Index channels) {
  check_size(channels);
  Axis axis;
  for (Index j = 0; j < channels; ++j) axis.add(double(j), false);
  return axis;
}

Axis Axis::of(std::span<const double> values) {
  check_size(std::ssize(values));
  const auto step = [&](std::size_t j) {
    return j > 0 && j < values.size() ? std::abs(values[j] - values[j - 1]) : HUGE_VAL;
  };
  Axis axis;
  axis.is_given = true;
  for (std::size_t j = 0; j < values.size(); ++j) {
    if (!(std::abs(values[j]) < 1e30)) refuse("the axis is ", values[j], " at channel ", j);
    if (j > 0 && (!(step(j) > 1e-30) || (values[j] > values[j - 1]) != (values[1] > values[0]))) {
      refuse("the axis must rise or fall throughout, but channel ", j, " is ", values[j], " after ",
             values[j - 1]);
    }
    axis.add(values[j], j > 0 && step(j) > 2.5 * std::min(step(j - 1), step(j + 1)));
  }
  return axis;
}

double Axis::tolerance(Index j) const {
  const double before = j > 0 ? std::abs((*this)[j] - (*this)[j - 1]) : HUGE_VAL;
  const double after = j + 1 < size() ? std::abs((*this)[j + 1] - (*this)[j]) : HUGE_VAL;
  // A hundredth of a step, or the rounding of an axis that was kept in single precision.
  const double step = size() > 1 ? std::min(before, after) : 0;
  return std::max(1e-2 * step, 2e-7 * std::abs((*this)[j]));
}

std::string Axis::describe() const { return describe_values(values); }

bool Axis::is_reverse_of(std::span<const double> other) const {
  if (!is_given) refuse("the model was calibrated without an axis, so this one cannot be checked");
  std::string detail;
  if (other.size() == values.size()) {
    const bool reversed = (other.front() > other.back()) != (values.front() > values.back());
    for (Index j = 0; j < size() && detail.empty(); ++j) {
      const double value = other[std::size_t(reversed ? size() - 1 - j : j)];
      if (!(std::abs(value - (*this)[j]) <= tolerance(j))) {
        detail = joined("; ", value, " stands where ", (*this)[j], " should");
      }
    }
    if (detail.empty()) return reversed;
  }
  refuse("the spectra's axis (", describe_values(other), ") is not the model's (", describe(), ")",
         detail);
}

void Axis::add(double value, bool after_gap) {
  if (after_gap || segments.empty()) segments.push_back({size(), 0});
  ++segments.back().size;
  values.push_back(value);
}

}  // namespace latentfit
