// Any number of rows, condensed in one pass to about as many as there are columns.
//
// The condensed rows are weighted, and have the same total weight, means and cross-products. PLS,
// and the squared errors of any linear model, depend on nothing else, so the ordinary engine fits
// and cross-validates them. Sets are merged by condensing them together.
#pragma once

#include "regression/problem.hpp"

namespace latentfit {

inline constexpr Index kMostCondensedColumns = 20'000;

struct Condensed {
  enum Row {
    kShift,  // what has been subtracted from the rows, so that an offset costs no digits
    kNoise,  // the sum of squares that condensing may have added
    kRows,
  };
  Matrix rows;      // [X Y]
  Matrix weights;   // 1 x rows
  Matrix columns;   // rows as above
  Matrix noise;     // N, where N'N is what it may have added along the peeled directions
  Index count = 0;  // of the original rows, with positive weight

  // Throws std::invalid_argument unless the shapes suit that many columns.
  void check(Index width) const;
};

// The rows of both.
Matrix stacked(const Matrix& upper, const Source& lower);

class Condenser {
 public:
  // A `careful` one uses QR factorisations, which add no noise and take several times as long.
  // Otherwise it sums a Gram matrix, with the strong directions peeled off; see linalg/gram.hpp.
  Condenser(Index variables, Index responses, bool careful);

  // Throws std::invalid_argument for a value that is not finite.
  void add(const Data& data, Selection rows);
  void add(const Condensed& other);
  // Ends the pass. Rows that are few come back as they are.
  Condensed finish();

 private:
  void append(const Data& data, Selection rows, const double* shift);
  void absorb();
  // R, with R'R the cross-products about the mean, which is written too. Both are over [1 X Y].
  Matrix centred_factor(Span mean);

  Index d_, width_, capacity_, held_ = 0, count_ = 0;
  bool careful_;
  double weight_ = 0;
  Matrix noise_;
  Matrix columns_;            // as in Condensed; no rows until there is data
  Matrix pending_, weights_;  // [1 X Y], of which `held_` rows wait
  Matrix head_, sums_;        // the Gram matrix, or if careful the triangular factor
};

}  // namespace latentfit
