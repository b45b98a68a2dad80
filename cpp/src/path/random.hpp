// Steele, Lea and Flood's SplitMix64. Each resample has a stream of its own, so that what it draws
// depends on neither the thread count nor the standard library. Merely seeding the generator of
// support/random.hpp would take a tenth of a survey's resample.
#pragma once

#include <cstdint>

#include "support/views.hpp"

namespace latentfit::path {

class Random {
 public:
  Random(std::uint64_t seed, Index stream) : state_(seed) {
    state_ = next() + std::uint64_t(stream);
    state_ = next();
  }

  // In [0, 1).
  double uniform() { return double(std::int64_t(next() >> 11)) * 0x1p-53; }
  Index below(Index limit) { return Index(uniform() * double(limit)); }

 private:
  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t state_;
};

}  // namespace latentfit::path
