#include "linalg/quantiles.hpp"

#include <algorithm>
#include <cmath>

#include "linalg/products.hpp"

namespace latentfit {
namespace {

// Copies the values that pass, without the branches that random data would mispredict.
template <class Test>
std::span<double> filter(std::span<const double> values, double* out, const Test& passes) {
  std::size_t count = 0;
  for (const double value : values) {
    out[count] = value;
    count += passes(value);
  }
  return {out, count};
}

// Intervals lie in the tails, so a cut taken from the first few values, which are in random order,
// leaves little to select from. Returns a copy of values that include those of `rank` and the next,
// and makes `rank` count among them.
std::span<double> shortlist(std::span<const double> all, double* spare, Index& rank) {
  constexpr Index kPilot = 128, kMargin = 4;
  const Index size = std::ssize(all);
  if (size > 4 * kPilot) {
    const bool low = 2 * rank < size;
    const Index place = rank * kPilot / size + (low ? kMargin : -kMargin);
    std::copy_n(all.begin(), kPilot, spare);
    std::nth_element(spare, spare + place, spare + kPilot);
    const double cut = spare[place];
    const auto tail = low ? filter(all, spare, [cut](double x) { return x <= cut; })
                          : filter(all, spare, [cut](double x) { return x >= cut; });
    const Index skipped = low ? 0 : size - std::ssize(tail);
    if (low ? rank + 1 < std::ssize(tail) : rank >= skipped) {
      rank -= skipped;
      return tail;
    }
  }
  std::ranges::copy(all, spare);
  return {spare, all.size()};
}

// The values at ranks `rank` and `rank` + 1, mixed.
double interpolate(std::span<const double> all, double* spare, Index rank, double fraction) {
  const std::span<double> values = shortlist(all, spare, rank);
  const auto at = values.begin() + rank;
  std::nth_element(values.begin(), at, values.end());
  return fraction > 0 ? *at + fraction * (*std::min_element(at + 1, values.end()) - *at) : *at;
}

}  // namespace

void for_each_finite_row(const Source& replicates, const RowVisitor& visit) {
  const double work = 64.0 * double(replicates.rows * replicates.cols);
  parallel_ranges(replicates.rows, 2, work, [&](Index first, Index count) {
    const Matrix buffers(2, replicates.cols);
    for (Index row = first; row < first + count; ++row) {
      std::span<const double> values(replicates.row(row), replicates.cols);
      if (!std::isfinite(array(values.data(), replicates.cols).sum())) {
        values = filter(values, buffers.row(0), [](double x) { return std::isfinite(x); });
      }
      visit(row, values, buffers.row(1));
    }
  });
}

Matrix quantiles(const Source& replicates, const Source& probabilities) {
  Matrix out = copy_of(probabilities);
  for_each_finite_row(replicates, [&](Index row, std::span<const double> values, double* spare) {
    for (double& cell : std::span(out.row(row), out.cols)) {
      const double position = cell * (double(values.size()) - 1), rank = std::floor(position);
      const bool defined = values.size() > 1 && cell >= 0 && cell <= 1;
      cell = defined ? interpolate(values, spare, Index(rank), position - rank)
                     : std::numeric_limits<double>::quiet_NaN();
    }
  });
  return out;
}

}  // namespace latentfit
