// Summaries of replicates. Each row is one statistic, and values that are not finite are skipped.
#pragma once

#include "support/matrix.hpp"

namespace latentfit::path {

enum Summary {
  kCount,
  kMean,
  kDeviation,  // divisor count - 1
  kSkew,       // the sum of cubed deviations over the sum of squared ones to the power 1.5
  kBelow,      // the share below the estimate, ties counting half
  kSummaries,
};

// A row per statistic, with columns by Summary.
Matrix summarize(const Source& replicates, const double* estimates);

}  // namespace latentfit::path
