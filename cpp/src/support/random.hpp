// Random orders that are the same on every platform and thread count.
#pragma once

#include <cstdint>
#include <random>
#include <span>

#include "support/views.hpp"

namespace latentfit {

// Independent of the streams with other numbers, so that tasks may run in any order.
inline std::mt19937_64 random_stream(std::uint64_t seed, Index number) {
  return std::mt19937_64(seed * 0x9e3779b97f4a7c15 + std::uint64_t(number));
}

// Fisher and Yates's shuffle. std::shuffle differs between standard libraries.
inline void shuffle(std::span<Index> values, std::mt19937_64& random) {
  for (std::size_t i = values.size(); i > 1; --i) std::swap(values[i - 1], values[random() % i]);
}

}  // namespace latentfit
