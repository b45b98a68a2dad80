#include "path/intervals.hpp"

#include <cmath>

#include "path/dense.hpp"

namespace latentfit::path {
namespace {

// Calls visit(row, values) with a copy of each row's finite values, in parallel.
template <class Visit>
void for_each_row(const Source& replicates, const Visit& visit) {
  const double work = 32.0 * double(replicates.rows * replicates.cols);
  parallel_ranges(replicates.rows, 4, work, [&](Index first, Index count) {
    Row buffer(replicates.cols);
    for (Index row = first; row < first + count; ++row) {
      const double* from = replicates.row(row);
      Index kept = 0;
      for (Index i = 0; i < replicates.cols; ++i) {
        buffer[kept] = from[i];
        kept += std::isfinite(from[i]);
      }
      visit(row, std::span(buffer.data(), kept));
    }
  });
}

// Moves the values that pass to the front, without the branches that random data would mispredict.
template <class Test>
Index move_forward(std::span<double> values, const Test& passes) {
  Index count = 0;
  for (double& value : values) {
    const double moved = value;
    value = values[count];
    values[count] = moved;
    count += passes(moved);
  }
  return count;
}

// The values at ranks `rank` and `rank` + 1, mixed. Intervals lie in the tails, so a cut taken from
// the first few values, which are in random order, leaves little to select from.
double interpolate(std::span<double> values, Index rank, double fraction) {
  constexpr Index kPilot = 64;
  const Index size = std::ssize(values);
  if (size > 8 * kPilot) {
    double pilot[kPilot];
    std::copy_n(values.begin(), kPilot, pilot);
    const bool low = 2 * rank < size;
    const Index place = rank * kPilot / size + (low ? 5 : -5);
    std::nth_element(pilot, pilot + place, pilot + kPilot);
    const double cut = pilot[place];
    const Index before = move_forward(values, [cut](double value) { return value < cut; });
    if (rank + 1 < before) {
      values = values.first(before);
    } else if (rank >= before) {
      values = values.subspan(before);
      rank -= before;
    }
  }
  const auto at = values.begin() + rank;
  std::nth_element(values.begin(), at, values.end());
  return fraction > 0 ? *at + fraction * (*std::min_element(at + 1, values.end()) - *at) : *at;
}

}  // namespace

Matrix summarize(const Source& replicates, const double* estimates) {
  Matrix out(replicates.rows, kSummaries);
  for_each_row(replicates, [&](Index row, std::span<double> kept) {
    const double count = double(kept.size()), estimate = estimates[row];
    array(out, row) = kNaN;
    out(row, kCount) = count;
    if (count < 2) return;
    const auto values = array(kept.data(), std::ssize(kept));
    const double mean = values[0] + (values - values[0]).sum() / count;
    const double squares = (values - mean).square().sum();
    Index twice_below = 0;
    for (const double value : kept) twice_below += (value < estimate) + (value <= estimate);
    out(row, kMean) = mean;
    out(row, kDeviation) = std::sqrt(squares / (count - 1));
    out(row, kSkew) = squares > 0 ? (values - mean).cube().sum() / std::pow(squares, 1.5) : 0;
    out(row, kBelow) = double(twice_below) / (2 * count);
  });
  return out;
}

Matrix quantiles(const Source& replicates, const Source& probabilities) {
  Matrix out = copy_of(probabilities);
  for_each_row(replicates, [&](Index row, std::span<double> values) {
    for (double& cell : std::span(out.row(row), out.cols)) {
      const double position = cell * (double(values.size()) - 1), rank = std::floor(position);
      const bool defined = values.size() > 1 && cell >= 0 && cell <= 1;
      cell = defined ? interpolate(values, Index(rank), position - rank) : kNaN;
    }
  });
  return out;
}

}  // namespace latentfit::path
