// One weighted sum of indicators per block, known only through covariances.
//
//   R (J x J): the indicators' covariances     W (J x Q): w_q in column q, zeros elsewhere
//   products = W'R (Q x J)                     covariances = W'R W (Q x Q)
//
// Every estimator iterates on this state, so an iteration costs J^2 whatever the number of rows.
#pragma once

#include "path/dense.hpp"
#include "path/problem.hpp"

namespace latentfit::path {

class Composites {
 public:
  explicit Composites(Blocks layout);

  // Starts again on another R, which must outlive the iteration. `start` holds all the weights, or
  // is null for equal ones. `rules` gives each block's tau, or is null for 0.
  Outcome reset(Span matrix, const double* start, const Rule* rules);

  // Takes w as block q's weights, scaled so that tau w'w + (1 - tau) w'R w = 1. Returns the largest
  // change of a weight, for standardised indicators and scores; where large weights cancel, the
  // standard deviation of the score's change. If w gives a constant score, nothing changes and the
  // result is negative. Without `rescale`, w is taken as it is.
  double assign(Index q, const double* w, double tau, bool rescale = true);

  // c = the covariances of block q's indicators with the sum of e[k] times score k, k in `among`.
  void covariances_with(Index q, Rows among, const double* e, double* c) const;

  bool is_unrelated(Index q, Rows among) const;

  const double* weights_of(Index q) const { return weights.data + blocks.first(q); }
  Span own_matrix(Index q) const { return blocks.diagonal(matrix_, q); }

  const Blocks blocks;
  const Matrix weights, products, covariances;

 private:
  Span matrix_;
  Matrix spare_;
};

// The course of one iteration to convergence. The vectors are filled only if `recorded`.
struct Course {
  bool recorded = false;
  Index iterations = 0;
  std::vector<double> criteria, changes;  // after each iteration
};

// Calls step(change) until the weights settle. It sets `change` and returns an Outcome.
template <class Step, class Criterion>
Outcome iterate(const Options& options, Index indicators, Course& course, const Step& step,
                const Criterion& criterion) {
  course.criteria.clear();
  course.changes.clear();
  for (course.iterations = 1;; ++course.iterations) {
    double change = 0;
    if (const Outcome outcome = step(change); !outcome.ok()) return outcome;
    if (course.recorded) {
      course.criteria.push_back(criterion());
      course.changes.push_back(change);
    }
    if (change <= options.tolerance) return {};
    if (course.iterations >= options.max_iterations) return {Status::not_converged};
    if (indicators > 256 || course.iterations % 256 == 0) checkpoint();
  }
}

}  // namespace latentfit::path
