// Random data for the engine's tests, and comparisons of their results.
#pragma once

#include <random>

#include "checks.hpp"
#include "regression/cross_validate.hpp"

namespace latentfit {

// Independent, and uniform from -1 to 1. They are the same with every standard library.
inline Matrix noise(Index rows, Index cols) {
  static std::mt19937 random(1);
  Matrix z(rows, cols);
  for (Index i = 0; i < rows * cols; ++i) z(i / cols, i % cols) = double(random()) / 0x1p31 - 1;
  return z;
}

// NaN is close to nothing.
inline bool near(Span a, Span b, double tolerance = 1e-9) {
  return a.rows == b.rows && a.cols == b.cols && ((array(a) - array(b)).abs() <= tolerance).all();
}

// Row i is in fold i modulo `count`.
struct Interleaved {
  Interleaved(Index row_count, Index count) : rows(count) {
    for (Index i = 0; i < row_count; ++i) {
      labels.push_back(i % count);
      rows[i % count].push_back(i);
    }
    for (Index k = 0; k < count; ++k) folds.push_back({rows[k], rows[k], k});
  }

  std::vector<Index> labels;
  std::vector<std::vector<Index>> rows;
  std::vector<Fold> folds;
};

}  // namespace latentfit
