// The wavelengths of a spectrum's channels.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/views.hpp"

namespace latentfit {

inline constexpr Index kMaxChannels = 1'000'000;

struct Segment {
  Index first, size;
};

struct Axis {
  // The channel numbers 0, 1, ...
  static Axis numbered(Index channels);
  // Throws std::invalid_argument unless the values are finite, and rise or fall strictly. A step
  // of over 2.5 times a neighbouring one is a gap, and starts a segment.
  static Axis of(std::span<const double> values);

  Index size() const { return std::ssize(values); }
  double operator[](Index j) const { return values[std::size_t(j)]; }
  // Values this close to channel j's are the same wavelength.
  double tolerance(Index j) const;
  std::string describe() const;

  // Whether `other` is this axis backwards. Throws std::invalid_argument, naming both, if it is
  // neither that nor this axis.
  bool is_reverse_of(std::span<const double> other) const;

  // Appends a channel, which starts a segment if `after_gap`.
  void add(double value, bool after_gap);

  std::vector<double> values;
  std::vector<Segment> segments;  // no step reaches from one into the next
  bool is_given = false;
};

}  // namespace latentfit
