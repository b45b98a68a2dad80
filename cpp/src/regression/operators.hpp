// The one thing that the component loop asks of the data: for each fold of a block,
//
//   h = X' diag(weights, with the fold's left-out rows at 0) X u
//
// for the shifted rows X of a Problem. The operators differ in what they prepare and in what a
// product then costs; docs/architecture.md compares them.
#pragma once

#include <memory>
#include <vector>

#include "linalg/factors.hpp"
#include "regression/problem.hpp"
#include "regression/routes.hpp"

namespace latentfit {

// Rising row numbers. A fit is a fold that leaves out and predicts nothing.
struct Fold {
  Rows left_out, predicted;
  Index id = 0;
  const double* weights = nullptr;  // a resample's, in place of the problem's and of `left_out`
};

// The fold as a weight for each row of the data.
inline void write_weights(const Data& data, const Fold& fold, double* weights) {
  const double* given = fold.weights ? fold.weights : data.weights;
  for (Index i = 0; i < data.x.rows; ++i) weights[i] = given ? given[i] : 1;
  for (const Index i : fold.left_out) weights[i] = 0;
}

// Folds that advance together, so that their products with the data become one matrix product.
struct Block {
  std::span<const Fold> folds;
  Span u, h;  // a row per fold
  // Per fold: u'h has an error of about epsilon times this. 0 where the operator does not square
  // the condition number.
  double* rounding;
  Span left_out;     // the folds' left-out rows, in order, if the operator wants_left_out()
  Span scores = {};  // if not empty, an operator that gives_scores() writes X u there
  Index step = 0;
};

class Operator {
 public:
  virtual ~Operator() = default;
  // Safe to call from several threads.
  virtual void apply(const Block& block) const = 0;
  virtual bool wants_left_out() const { return false; }
  virtual bool gives_scores() const { return false; }
  // Whether a product takes time in proportion to d only.
  virtual bool is_quick() const { return false; }
};

// Any product but the tridiagonal one, which comes with its Rotation. The operator reads the
// problem's data in place. `depth` is the number of components to come.
std::unique_ptr<Operator> make_operator(Product product, const Problem& problem,
                                        std::span<const Fold> folds, Index depth);

// A Problem in other orthogonal coordinates. PLS without scaling gives the same predictions there.
struct Rotation {
  std::unique_ptr<Problem> problem;  // null if the rotation failed
  Index head = 0;                    // leading coordinates, which hold the strong directions
  RotationError error{};
  std::unique_ptr<Operator> product = nullptr;
};

// For wide data: about as many coordinates as rows. It has no product of its own.
Rotation compress(const Problem& problem, Index depth);
// Coordinates in which X'X is tridiagonal beyond the head, and a product costs a few times d.
Rotation tridiagonalize(const Problem& problem, Index head, Index depth);

}  // namespace latentfit
