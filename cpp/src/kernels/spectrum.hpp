// Loops over a single spectrum.
#pragma once

#include <math.h>

#include "kernels/arguments.hpp"
#include "kernels/simd.hpp"

namespace latentfit::LF_ISA {

template <int N, class Count>
LF_INLINE void correlate_packs(const double* taps, Index width, const double* in, double* out,
                               Count count) {
  Pack sums[N];
  LF_UNROLL for (int c = 0; c < N; ++c) sums[c] = splat(0);
  for (Index k = 0; k < width; ++k) {
    const Pack tap = splat(taps[k]);
    LF_UNROLL for (int c = 0; c < N; ++c) sums[c] =
        madd(tap, get(in + k + c * kLanes, count), sums[c]);
  }
  LF_UNROLL for (int c = 0; c < N; ++c) put(out + c * kLanes, sums[c], count);
}

inline void correlate(const double* taps, Index width, const double* in, double* out, Index size) {
  Index j = 0;
  for (; j + 8 * kLanes <= size; j += 8 * kLanes)
    correlate_packs<8>(taps, width, in + j, out + j, Whole{});
  for_packs(size - j, [&](Index more, auto count) {
    correlate_packs<1>(taps, width, in + j + more, out + j + more, count);
  });
}

inline void negative_log10(const double* in, double factor, double* out, Index size) {
  Eigen::ArrayXd::MapAligned(out, size) =
      (factor * Eigen::ArrayXd::MapAligned(in, size)).log() * -0.43429448190325182765;
}

inline Plateaus plateaus(const double* x, Index size) {
  const auto values = Eigen::ArrayXd::MapAligned(x, size);
  const double top = values.maxCoeff<Eigen::PropagateNumbers>();
  const double bottom = values.minCoeff<Eigen::PropagateNumbers>();
  Plateaus found{0, 0};
  for (Index j = 0; j < size; ++j) {
    found.top += x[j] == top;
    found.bottom += x[j] == bottom;
  }
  return found;
}

inline double extent(const double* x, Index size) {
  const auto values = Eigen::ArrayXd::MapAligned(x, size);
  return values.maxCoeff() - values.minCoeff();
}

inline double nearest(Span points, const double* t, double* distances) {
  for_packs(points.cols, [&](Index j, auto count) {
    Pack sum = splat(0);
    for (Index a = 0; a < points.rows; ++a) {
      const Pack difference = sub(get(points.row(a) + j, count), splat(t[a]));
      sum = madd(difference, difference, sum);
    }
    put(distances + j, sum, count);
  });
  return Eigen::ArrayXd::Map(distances, points.cols).minCoeff();
}

}  // namespace latentfit::LF_ISA
