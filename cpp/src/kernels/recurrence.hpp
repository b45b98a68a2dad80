// One PLS component, with the result of NIPALS but without deflating X.
//
// Z is a fold's centred and scaled training data (n x d), S = Z'Y (d x m), and W, R, P (d x a)
// are the weights, rotations and loadings so far:
//
//   w = leading left singular vector of S      r = w - R P'w
//   g = Z'Z r      tt = r'g      p = g / tt      q = S'w / tt      S -= g q'
//
// (Dayal and MacGregor's improved kernel algorithm.) The product with the data is left to an
// operator that knows nothing of the fold's mean and scale: it is handed u = D r and returns
// h = X'X u for shifted rows X, and then g = D (h - N offset offset'u).
//
// In exact arithmetic W'S = 0. Rounding leaves a part of S along W that does not shrink with S,
// and would soon dominate it, so S is projected off W at every step. That keeps the error
// proportional to the condition number of Z, as with explicit deflation.
#pragma once

#include <math.h>

#include "kernels/normal_pass.hpp"
#include "kernels/products.hpp"

namespace latentfit::LF_ISA {

// For many responses, a product with a vector costs far less than a squaring. Returns the leading
// eigenvector of `a`, in `spare`, if plain power iteration reaches it soon and can show that it
// has.
inline const double* by_powers(Span a, Span spare) {
  const Index size = a.rows;
  double squares = 0, value = 0;
  Index largest = 0;
  for (Index i = 0; i < size; ++i) {
    squares += weighted_square(a.row(i), nullptr, size);
    if (a(i, i) > a(largest, largest)) largest = i;
  }
  const auto vector = [&](Index turn) { return Eigen::ArrayXd::Map(spare.row(turn % 2), size); };
  vector(0) = Eigen::ArrayXd::Map(a.row(largest), size) / a(largest, largest);
  for (Index turn = 0; turn < 2 * size; ++turn) {
    multiply(row_major(spare.row(turn % 2), 1, size, size), source(a).transposed(),
             as_row(spare.row(1 - turn % 2), size), Write::assign);
    value = sqrt(vector(turn + 1).square().sum());
    vector(turn + 1) /= value;
    if ((vector(0) - vector(1)).square().sum() < 1e-30) {
      // No other eigenvalue can be larger if this one holds over half of the squares.
      return 2 * value * value > squares ? spare.row(1 - turn % 2) : nullptr;
    }
  }
  return nullptr;
}

// The leading eigenvector of the positive semi-definite matrix in `a`, up to its length. `a` and
// `spare` are overwritten, and the result points into one of them. Null if `a` is zero.
//
// Each squaring doubles the logarithm of the ratio between eigenvalues, so 64 of them separate
// any two that doubles can tell apart, and a tie yields a vector of the tied space. There is no
// tolerance to choose and no way not to converge; five to ten squarings are usual.
inline const double* leading_eigenvector(const Recurrence& state, Span a, Span spare) {
  const Index size = a.rows;
  const auto trace_of = [size](Span x) {
    double trace = 0;
    for (Index i = 0; i < size; ++i) trace += x(i, i);
    return trace;
  };
  double trace = trace_of(a);
  if (!(trace > 1e-290)) return nullptr;
  if (const double* found = size > 24 && trace > 1e-100 ? by_powers(a, spare) : nullptr)
    return found;
  for (int turn = 0; turn < 64; ++turn) {
    const Pack unit = splat(1 / trace);
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < size; j += kLanes) put(&a(i, j), mul(get(&a(i, j)), unit));
    }
    const Source all = source(a);
    if (size <= kCombineRows) {
      combine_rows<kCombineRows, Shift::none, false>(all, all.col_range(0, round_up(size, kLanes)),
                                                     spare, Write::assign);
    } else {
      state.large_product(all, all, spare, Write::assign);
    }
    const Span squared = spare;
    spare = a;
    a = squared;
    trace = trace_of(a);
    // The other eigenvalues summed to less than 5e-9 before this squaring, so now to 3e-17.
    if (trace > 1 - 1e-8) break;
  }
  Index largest = 0;
  for (Index i = 1; i < size; ++i) {
    if (a(i, i) > a(largest, largest)) largest = i;
  }
  return a.row(largest);
}

LF_INLINE Span whole_lines(Span a) { return a.col_range(0, round_up(a.cols, kLine)); }

// Projects S off the first `count` weights. A projection leaves rounding in proportion to what it
// removed, which the strongest direction of Z then magnifies, so a large one is repeated.
// Returns the sum of squares of S.
LF_INLINE double project(const Recurrence& state, Index count) {
  const Index d = state.cross.cols, m = state.cross.rows;
  const Span cross = whole_lines(state.cross);
  const Span along = state.work.row_range(2 * least(m, d), m).col_range(0, count);
  const Source weights = source(whole_lines(state.weights).row_range(0, count));
  for (int turn = 1;; ++turn) {
    double removed = 0, left = 0;
    if (m == 1) {
      normal_rows<Shift::none>(weights, cross.data, cross.data, [&](Index, double part) {
        removed += part * part;
        return -part;
      });
    } else {
      multiply(source(cross), weights.transposed(), along, Write::assign);
      multiply(source(along), weights, cross, Write::subtract);
      for (Index k = 0; k < m; ++k) removed += weighted_square(along.row(k), nullptr, count);
    }
    for (Index k = 0; k < m; ++k) left += padded(cross.row(k), d).square().sum();
    if (removed <= 1e-10 * left || turn == 4) return left;
  }
}

inline bool propose(const Recurrence& state, Index a, double* u) {
  double squared_length = a > 0 ? project(state, a) : 0;
  const Index d = state.cross.cols, m = state.cross.rows;
  const Span weight = whole_lines(state.weights).row_range(a, 1);
  const Source cross = source(whole_lines(state.cross));
  auto w = padded(weight.data, d);

  const double* direction = state.cross.data;
  if (m > 1) {
    const Index size = least(m, d);
    const Span gram = state.work.row_range(0, size).col_range(0, size);
    const Source side = m <= d ? cross : source(state.cross).transposed();
    const auto product = size > 64 ? state.large_product : multiply;
    product(side, side.transposed(), gram, Write::assign);
    direction =
        leading_eigenvector(state, gram, state.work.row_range(size, size).col_range(0, size));
    if (!direction) return false;
    if (m <= d) {
      multiply(row_major(direction, 1, m, m), cross, weight, Write::assign);
      direction = weight.data;
    }
  }
  if (a == 0 || m > 1) squared_length = padded(direction, d).square().sum();
  if (!(squared_length > 1e-290)) return false;
  w = padded(direction, d) * (1 / sqrt(squared_length));

  const auto scale = padded(state.scale, d);
  const Index slot = a % state.rotations.rows;
  auto rotation = padded(state.rotations.row(slot), d);
  if (a == 0) {
    rotation = scale * w;
  } else if (m == 1) {
    // With one response P'W is bidiagonal, so only the latest component matters.
    const Index latest = (a - 1) % state.rotations.rows;
    const double link = state.links(a, a - 1) = (padded(state.loadings.row(latest), d) * w).sum();
    rotation = scale * w - link * padded(state.rotations.row(latest), d);
  } else {
    const Span links = state.links.row_range(a, 1).col_range(0, a);
    const Span rotations = whole_lines(state.rotations);
    multiply(source(weight), source(whole_lines(state.loadings).row_range(0, a)).transposed(),
             links, Write::assign);
    rotation = scale * w;
    multiply(source(links), source(rotations.row_range(0, a)), rotations.row_range(a, 1),
             Write::subtract);
  }
  if (u != rotation.data()) padded(u, d) = rotation;
  return true;
}

inline Absorbed absorb(const Recurrence& state, Index a, const double* h) {
  const Index d = state.cross.cols, m = state.cross.rows, slot = a % state.rotations.rows;
  const double* u = state.rotations.row(slot);
  const auto w = padded(state.weights.row(a), d);

  Pack uh = splat(0), along_offset = uh, spread = uh, length = uh;
  for (Index j = 0; j < d; j += kLanes) {
    const Pack uj = get(u + j), squared = mul(uj, uj);
    uh = madd(uj, get(h + j), uh);
    along_offset = madd(uj, get(state.offset + j), along_offset);
    spread = madd(squared, get(state.spread + j), spread);
    length = madd(uj, uj, length);
  }
  double sums[4];
  sum4(uh, along_offset, spread, length, sums);
  const double mean_term = state.total_weight * sums[1];
  const double tt = state.score_squares[a] = sums[0] - mean_term * sums[1];
  state.rotation_squares[a] = sums[3];
  state.score_means[a] = sums[1];
  state.score_spreads[a] = sqrt(sums[2]);
  const double rounding = state.tolerance * state.score_spreads[a];

  double* q = state.y_loadings.row(a);
  bool covaries = false;
  for (Index k = 0; k < m; ++k) {
    q[k] = (padded(state.cross.row(k), d) * w).sum();
    covaries |= fabs(q[k]) > rounding * state.y_norms[k];
  }
  if (!covaries) return Absorbed::converged;
  const double surplus = tt - rounding * rounding;
  if (!(surplus > state.largest_noise * sums[3] || surplus > weighted_square(u, state.noise, d))) {
    return Absorbed::exhausted;
  }

  const double inverse = 1 / tt;
  auto p = padded(state.loadings.row(slot), d);
  p = padded(state.scale, d) * (padded(h, d) - mean_term * padded(state.offset, d)) * inverse;
  for (Index k = 0; k < m; ++k) {
    padded(state.cross.row(k), d) -= q[k] * p;
    q[k] *= inverse;
  }
  return Absorbed::accepted;
}

}  // namespace latentfit::LF_ISA
