#include "path/fitter.hpp"

#include <cmath>

#include "path/gsca.hpp"
#include "path/rgcca.hpp"
#include "path/sweep.hpp"

namespace latentfit::path {
namespace {

class PlsPm final : public Solver {
 public:
  explicit PlsPm(const Problem& problem) : sweep_(problem, problem.structure.blocks) {}

  Outcome solve(Covariance& covariance, Solution& solution) override {
    const Outcome outcome = sweep_.run(covariance.working(), nullptr, solution.courses[0]);
    array(solution.weights) = array(sweep_.state.weights);
    return outcome;
  }

 private:
  Sweep sweep_;
};

// Loadings that cancel, as two opposed indicators do, leave the choice to the first.
double sign_of(const double* loadings, Index size) {
  const double sum = array(loadings, size).sum();
  return (std::abs(sum) > 1e-6 ? sum : loadings[0]) < 0 ? -1 : 1;
}

}  // namespace

Fitter::Fitter(const Problem& problem, bool record_courses)
    : covariance(problem),
      problem_(problem),
      blocks_(problem.structure.blocks),
      signs_(blocks_.count()) {
  solution.weights = Matrix(1, blocks_.indicators());
  solution.cross = Matrix(blocks_.count(), blocks_.indicators());
  solution.correlations = Matrix(blocks_.count(), blocks_.count());
  solution.courses.emplace_back().recorded = record_courses;
  switch (problem.options.method) {
    case Method::plspm: solver_ = std::make_unique<PlsPm>(problem); break;
    case Method::rgcca: solver_ = make_rgcca(problem, solution); break;
    case Method::gsca: solver_ = make_gsca(problem); break;
  }
}

double Fitter::cost(const Problem& problem) {
  const double n = problem.sample.count, size = double(problem.structure.blocks.indicators());
  const double side = problem.options.sample_space ? n : size;
  return size * side * (n + 200 * double(1 + problem.options.restarts)) + 1e5;
}

Outcome Fitter::fit(const double* weights, const Solution* like) {
  constant = covariance.compute(weights);
  if (constant.status == Status::unpaired_indicator) return constant;
  const Outcome outcome = solver_->solve(covariance, solution);
  if (!outcome.has_weights()) return outcome;
  standardize();
  orient(like);
  orient_components(like);
  return outcome;
}

void Fitter::standardize() {
  double* weights = solution.weights.data;
  for (Index j = 0; j < blocks_.indicators(); ++j) weights[j] *= covariance.unit(j);
  for (Index q = 0; q < blocks_.count(); ++q) {
    const Index first = blocks_.first(q), size = blocks_.size(q);
    double* cross = solution.cross.row(q);
    if (problem_.options.sample_space) {
      const Span rows = covariance.unit_rows();
      Row scores(rows.rows);
      for (Index i = 0; i < rows.rows; ++i) scores[i] = dot(&rows(i, first), weights + first, size);
      combine_rows(scores.data(), rows, cross);
    } else {
      combine_rows(weights + first, covariance.correlations.row_range(first, size), cross);
    }
    const double factor = 1 / std::sqrt(dot(cross + first, weights + first, size));
    array(solution.cross, q) *= factor;
    for (Index j = first; j < first + size; ++j) weights[j] *= factor;
  }
}

void Fitter::orient(const Solution* like) {
  const bool together = problem_.options.scheme == Scheme::horst;
  for (Index q = 0; q < blocks_.count(); ++q) {
    const Index first = blocks_.first(q), size = blocks_.size(q);
    double* weights = &solution.weights(0, first);
    // Horst's criterion would change if one block were flipped without the others.
    signs_[q] = like                ? std::copysign(1.0, dot(weights, &like->cross(q, first), size))
                : together && q > 0 ? signs_[0]
                                    : sign_of(&solution.cross(q, first), size);
    if (signs_[q] < 0) {
      array(solution.cross, q) *= -1;
      array(as_row(weights, size)) *= -1;
    }
    solution.correlations(q, q) = 1;
    for (Index k = 0; k < q; ++k) {
      solution.correlations(q, k) = solution.correlations(k, q) =
          dot(&solution.cross(k, first), weights, size);
    }
  }
}

void Fitter::orient_components(const Solution* like) {
  const Deflation& found = solution.deflation;
  for (Index a = 0; a < found.weights.rows; ++a) {
    double sign = 0;
    for (Index q = 0; q < blocks_.count(); ++q) {
      if (a >= problem_.options.rules[q].components) continue;
      const Index first = blocks_.first(q), size = blocks_.size(q);
      if (a == 0) {
        sign = signs_[q];
      } else if (like) {
        double agreement = 0;
        for (Index j = first; j < first + size; ++j) {
          agreement += found.rotations(a, j) * covariance.unit(j) * like->deflation.loadings(a, j);
        }
        sign = std::copysign(1.0, agreement);
      } else if (sign == 0 || problem_.options.scheme != Scheme::horst) {
        sign = sign_of(&found.loadings(a, first), size);
      }
      for (const Span part : {Span(found.weights), Span(found.rotations), Span(found.loadings)}) {
        array(blocks_.columns(part, q), a) *= sign;
      }
    }
  }
}

void Fitter::score(const double* row, double* scores) const {
  for (Index q = 0; q < blocks_.count(); ++q) {
    const Index first = blocks_.first(q);
    scores[q] = dot(row + first, &solution.weights(0, first), blocks_.size(q));
  }
}

}  // namespace latentfit::path
