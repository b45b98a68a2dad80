#include "path/intervals.hpp"

#include <cmath>

#include "linalg/quantiles.hpp"
#include "path/dense.hpp"

namespace latentfit::path {

Matrix summarize(const Source& replicates, const double* estimates) {
  Matrix out(replicates.rows, kSummaries);
  for_each_finite_row(replicates, [&](Index row, std::span<const double> kept, double*) {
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

}  // namespace latentfit::path
