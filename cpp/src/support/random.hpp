// Random orders that are the same on every platform and thread count.
#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "support/views.hpp"

namespace latentfit {

// Steele, Lea and Flood's SplitMix64, in streams that are independent of those with other numbers.
// Seeding it is free, where seeding a Mersenne twister would take a tenth of a survey's resample.
class Random {
 public:
  Random(std::uint64_t seed, Index stream) : state_(seed) {
    state_ = (*this)() + std::uint64_t(stream);
    state_ = (*this)();
  }

  std::uint64_t operator()() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  // In [0, 1).
  double uniform() { return double(std::int64_t((*this)() >> 11)) * 0x1p-53; }
  Index below(Index limit) { return Index(uniform() * double(limit)); }

 private:
  std::uint64_t state_;
};

// Fisher and Yates's shuffle. std::shuffle differs between standard libraries.
inline void shuffle(std::span<Index> values, Random& random) {
  for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[random() % i]);
}

}  // namespace latentfit
