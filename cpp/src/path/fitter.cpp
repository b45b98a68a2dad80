#include "path/fitter.hpp"

#include <cmath>

#include "path/consistent.hpp"
#include "path/derivation.hpp"
#include "path/gsca.hpp"
#include "path/quantifier.hpp"
#include "path/rgcca.hpp"
#include "path/sweep.hpp"

namespace latentfit::path {
namespace {

class PlsPm final : public Solver {
 public:
  explicit PlsPm(const Problem& problem)
      : sweep_(problem.structure, problem.options, problem.structure.blocks) {}

  Outcome solve(Covariance& covariance, Solution& solution) override {
    const Outcome outcome = sweep_.run(covariance.working(), nullptr, solution.courses[0]);
    array(solution.weights) = array(sweep_.state.weights);
    return outcome;
  }

 private:
  Sweep sweep_;
};

Sample room_for(const Problem& problem) {
  const Sample& given = *problem.sample;
  const Index width = problem.structure.blocks.indicators();
  // A later stage's gaps have been filled with the means already.
  if (problem.earlier) {
    return Sample::blank(given, width, given.has_gaps() && given.missing == Missing::pairwise);
  }
  return problem.options.categories.empty() ? Sample()
                                            : Sample::blank(given, width, given.has_gaps());
}

Outcome in_earlier_stage(Outcome outcome) {
  outcome.depth += !outcome.ok();
  return outcome;
}

}  // namespace

Fitter::Fitter(const Problem& problem, bool record_courses)
    : derived_(room_for(problem)),
      covariance(problem, derived_.count > 0 ? derived_ : *problem.sample),
      problem_(problem),
      blocks_(problem.structure.blocks),
      signs_(blocks_.count()) {
  solution.weights = Matrix(1, blocks_.indicators());
  solution.cross = Matrix(blocks_.count(), blocks_.indicators());
  solution.correlations = Matrix(blocks_.count(), blocks_.count());
  solution.scales.resize(blocks_.count());
  solution.anchors.resize(blocks_.indicators());
  solution.courses.emplace_back().recorded = solution.scaling.recorded = record_courses;
  switch (problem.options.method) {
    case Method::plspm: solver_ = std::make_unique<PlsPm>(problem); break;
    case Method::rgcca: solver_ = make_rgcca(problem, solution); break;
    case Method::gsca:
    case Method::gof: solver_ = make_gsca(problem); break;
  }
  if (problem.earlier) {
    derivation_ = std::make_unique<Derivation>(problem, derived_, record_courses);
    solution.earlier = &earlier()->solution;
  } else if (!problem.options.categories.empty()) {
    quantifier_ = std::make_unique<Quantifier>(problem, derived_, covariance);
  }
}

Fitter::~Fitter() = default;

Fitter* Fitter::earlier() const { return derivation_ ? &derivation_->earlier : nullptr; }

double Fitter::cost(const Problem& problem) {
  const double n = problem.sample->count, size = double(problem.structure.blocks.indicators());
  const double side = problem.options.sample_space ? n : size;
  const double own = size * side * (n + 200 * double(1 + problem.options.restarts)) + 1e5;
  return own * (problem.options.categories.empty() ? 1 : 50) +
         (problem.earlier ? cost(*problem.earlier) : 0);
}

// Makes the indicators, if they are not given, and takes their moments.
Outcome Fitter::prepare(const double* weights, const Solution* like) {
  Outcome outcome;
  constant = inadmissible = {};
  if (Fitter* before = earlier()) {
    outcome = in_earlier_stage(before->fit(weights, like ? like->earlier : nullptr));
    constant = in_earlier_stage(before->constant);
    if (!outcome.has_weights()) return outcome;
    derivation_->write();
  } else if (quantifier_) {
    outcome = quantifier_->run(weights, like, solution);
  }
  const Outcome moments = covariance.compute(weights);
  if (constant.ok()) constant = moments;
  return moments.status == Status::unpaired_indicator ? moments : outcome;
}

Outcome Fitter::fit(const double* weights, const Solution* like) {
  const Outcome prepared = prepare(weights, like);
  if (!prepared.has_weights()) return prepared;
  const Outcome solved = solve(like);
  return solved.ok() ? prepared : solved;
}

Outcome Fitter::solve(const Solution* like) {
  for (Index j = 0; j < blocks_.indicators(); ++j) {
    double& anchor = solution.anchors[j] = kNaN;
    if (like) anchor = like->reference.empty() ? like->weights(0, j) : like->reference[j];
    if (std::isnan(anchor)) anchor = derivation_ ? derivation_->anchor(j, covariance) : 1;
  }
  const Outcome outcome = solver_->solve(covariance, solution);
  if (!outcome.has_weights()) return outcome;
  standardize();
  orient(like);
  orient_components(like);
  for (Index q = 0; q < blocks_.count(); ++q) {
    solution.scales[q] =
        interaction_scale(problem_, covariance, q, &solution.cross(q, blocks_.first(q)));
  }
  if (!problem_.options.consistent) return outcome;
  inadmissible = correct_for_attenuation(problem_, covariance, solution);
  if (inadmissible.status == Status::unreliable_block) return inadmissible;
  // The earlier stage's correlations are not carried over, but its reliabilities are.
  if (inadmissible.ok() && earlier() &&
      earlier()->inadmissible.status != Status::indefinite_correlations) {
    inadmissible = in_earlier_stage(earlier()->inadmissible);
  }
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
    signs_[q] = together && q > 0 && !like
                    ? signs_[0]
                    : sign_of(&solution.cross(q, first), &solution.anchors[first], size);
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
        sign = sign_of(&found.loadings(a, first), Row::Ones(size).eval().data(), size);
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
