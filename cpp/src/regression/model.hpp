// A fitted PLS model, and what follows from it.
//
// With Z and F the centred and scaled X (n x p) and Y (n x m), and A components:
//
//   T = Z R      Z = T P' + residual      F = T Q' + residual      B = R Q'
//
// Matrices hold one component per row, so they are the transposes of the textbook's.
#pragma once

#include "regression/linear_map.hpp"

namespace latentfit {

// Statistics of the training columns: one column here per column there.
struct Columns {
  enum Row {
    kMean,
    kMeanResidue,  // the mean less its nearest double, which matters on a large offset
    kDeviation,    // standard deviation; 0 for a constant column
    kDivisor,      // what the column is divided by: its deviation, or 1
    kRows,
  };
  Matrix values;

  auto operator[](Row row) const { return array(values, row); }
  Index size() const { return values.cols; }
  // What standardises each centred column. A constant one counts for nothing.
  latentfit::Row factors() const {
    return ((*this)[kDeviation] > 0).select((*this)[kDivisor].inverse(), 0.0);
  }
};

// Model::vip() of as many components as `weights` has rows, which may be in any common units.
void write_vip(Span weights, Span y_loadings, const double* score_squares, Index varying, Span out);

struct Model {
  Columns x, y;
  Matrix weights, rotations, loadings;  // A x p
  Matrix y_loadings;                    // A x m
  Matrix scores;                        // A x n
  Matrix score_squares;                 // 1 x A, weighted
  Matrix row_weights;                   // 1 x n, or no rows if unweighted
  double degrees_of_freedom = 0;

  Index components() const { return weights.rows; }

  // Calls visit(name, matrix) for each of the above. The names are in saved models.
  template <class Visit>
  void for_each_matrix(const Visit& visit) {
    visit_all(*this, visit);
  }
  template <class Visit>
  void for_each_matrix(const Visit& visit) const {
    visit_all(*this, visit);
  }

  // Forgets all but the first `count` components.
  void keep(Index count);

  // Throws std::invalid_argument unless the shapes agree with each other.
  void check() const;

  // These use the first `count` components, or all if there are fewer.
  LinearMap predictor(Index count) const;  // X to Y, in original units
  LinearMap scorer(Index count) const;     // X to scores

  // 1 x n: weight_i sum_a t_ia^2 / t_a't_a. It has no term for the mean, and sums to A.
  Matrix leverage() const;
  // 1 x p: sqrt(p sum_a s_a w_ja^2 / sum_a s_a), with s_a = t_a't_a q_a'q_a, where p counts the
  // columns that vary.
  Matrix vip() const;
  // m x p: each column's sum of squares along the fitted response, over the rest of it.
  Matrix selectivity_ratio() const;
  // Shares of the sum of squares that each component explains: of Z (1 x A), and of each
  // response (A x m).
  Matrix x_explained() const;
  Matrix y_explained() const;

 private:
  template <class Self, class Visit>
  static void visit_all(Self& model, const Visit& visit) {
    visit("x_columns", model.x.values);
    visit("y_columns", model.y.values);
    visit("weights", model.weights);
    visit("rotations", model.rotations);
    visit("loadings", model.loadings);
    visit("y_loadings", model.y_loadings);
    visit("scores", model.scores);
    visit("score_squares", model.score_squares);
    visit("row_weights", model.row_weights);
  }
};

}  // namespace latentfit
