// The kernel table and its arguments. Plain data only: see kernels.hpp.
#pragma once

#include "support/views.hpp"

namespace latentfit {

enum class Write { assign, add, subtract };

// One fold's PLS recurrence over d variables and m responses. Vectors over the variables are
// aligned and zero-padded to whole cache lines. See kernels/recurrence.hpp for the letters.
struct Recurrence {
  Span cross;                // m x d: S', deflated in place
  Span weights;              // components x d: W'
  Span rotations;            // rows u = D r. One row per component, or a single row if m is 1
  Span loadings;             // P', with as many rows as `rotations`
  Span y_loadings;           // components x m: Q'
  Span links;                // components x components: links(a, b) = p_b'w_a for b < a
  Span work;                 // zeros: 2 * min(m, d) + m rows of max(min(m, d), components)
  double* score_squares;     // per component: t't
  double* rotation_squares;  // per component: u'u
  double* score_means;       // per component: offset'u
  double* score_spreads;     // per component: the length of t if nothing cancelled in X u
  const double* scale;       // diagonal of D
  const double* offset;      // the fold's mean, in the operator's shifted coordinates
  const double* spread;      // sums of squares that the operator's rounding is relative to
  const double* noise;       // sums of squares of the rounding already present in the data
  const double* y_norms;     // per response: length of the centred and scaled column
  double largest_noise;
  double total_weight;
  // The threaded, cancellable product, for the matrices of many responses.
  void (*large_product)(const Source& a, const Source& b, Span out, Write write);
  double tolerance;  // relative rounding of a covariance
};

enum class Absorbed {
  accepted,
  converged,  // no covariance is left: the least-squares solution has been reached
  exhausted,  // the scores are rounding noise: the rank of X has been reached
};

// Rows of a fold's column statistics.
enum Statistic {
  kScale,    // the factor that standardises the column; 0 for a constant one
  kOffset,   // its mean, less the shift
  kSquares,  // its sum of squares about that mean
  kNorm,     // responses only: its length after scaling
};

struct Standardization {
  Span total, removed;  // rows: sums of squares, then sums. `removed` may be empty
  const double* noise;  // sums of squares up to which a column counts as constant, or null
  double weight, degrees_of_freedom;
  bool scaled;  // if not, all columns share the factor that suits the largest
  Span out;     // rows by Statistic
};

// The share of the total's squares that a fold keeps: in its worst column, and in all together.
struct Remainder {
  double smallest, overall;
};

struct Plateaus {
  Index top, bottom;
};

struct Kernels {
  const char* name;
  Index lanes;  // doubles in a vector register
  Index panel;  // output columns in one register tile of `multiply`

  // out (op) a b. `a` is doubles without a shift. Either b has plain rows, or b's transpose and
  // `a` both have.
  void (*multiply)(const Source& a, const Source& b, Span out, Write write);
  // out += w'(b * b), element-wise. b or its transpose has plain rows.
  void (*add_squares)(const double* w, const Source& b, double* out);
  // t = z u and h += z'(w * t) in one pass over z, which has plain rows, or contiguous floats with
  // a column shift. w may be null.
  void (*normal_pass)(const Source& z, const double* u, const double* w, double* t, double* h);
  // Copies z's rows, or those listed in `rows`, to out as shifted doubles.
  void (*load)(const Source& z, const Index* rows, Span out);
  // Sum of w * u * u, or of u * u if w is null.
  double (*weighted_square)(const double* u, const double* w, Index size);

  Remainder (*standardize)(const Standardization& job);
  // Starts component `a`: writes the vector for the operator to u. False if S is zero.
  bool (*propose)(const Recurrence& state, Index a, double* u);
  // Finishes component `a` from the operator's answer h.
  Absorbed (*absorb)(const Recurrence& state, Index a, const double* h);

  // out[j] = sum_k taps[k] in[j + k].
  void (*correlate)(const double* taps, Index width, const double* in, double* out, Index size);
  // out = -log10(factor * in), for aligned vectors.
  void (*negative_log10)(const double* in, double factor, double* out, Index size);
  // How many elements equal the largest, and the smallest. NaN counts as neither.
  Plateaus (*plateaus)(const double* x, Index size);
  // The largest element less the smallest, of an aligned vector.
  double (*extent)(const double* x, Index size);
  // The least squared distance from t to a column of `points`. `distances` receives them all.
  double (*nearest)(Span points, const double* t, double* distances);

  // For rows [first, last) of symmetric `a`, both whole cache lines: a -= v w' + w v', then
  // y += a x. Only the 8 x 8 diagonal blocks and what lies to their right are read or written.
  void (*symmetric_sweep)(Span a, Index first, Index last, const double* v, const double* w,
                          const double* x, double* y);
  // h = T u for symmetric tridiagonal T. off[i] joins i - 1 and i.
  void (*tridiagonal_product)(const double* diagonal, const double* off, const double* u, double* h,
                              Index size);
  // Replaces the leading square of `a` by its upper Cholesky factor R, and the columns right of
  // it by R'^-1 times them. False if the square is not positive definite.
  bool (*cholesky_panel)(Span a);
  // Replaces the leading square of tall `a` by the R of its QR factorisation.
  void (*triangularize)(Span a);
  // The eigenvalues, falling, and eigenvectors, as rows, of a symmetric tridiagonal matrix whose
  // size is that of square `vectors`. off[i] joins i and i + 1. Null data skips the vectors.
  // False if the iteration failed.
  bool (*tridiagonal_eigen)(const double* diagonal, const double* off, double* values,
                            Span vectors);
};

}  // namespace latentfit
