#include "path/structural.hpp"

namespace latentfit::path {

Structural::Structural(const Problem& problem)
    : coefficients(problem.structure.paths.size()),
      inflation(coefficients.size()),
      r2(problem.structure.blocks.count()),
      restricted(r2.size()),
      effects(std::ssize(r2), std::ssize(r2)),
      structure_(problem.structure),
      regression_(effects.rows),
      weighted_(effects.rows, effects.rows),
      implied_(effects.rows, effects.rows) {
  if (!problem.options.constraints.empty()) constrained_.emplace(problem, 1);
}

Outcome Structural::fit(Span correlations, const double* scales, std::span<const double> pinned) {
  for (const Index q : structure_.order) {
    const auto& causes = structure_.predecessors[q];
    if (!regression_.solve(correlations, causes, q)) return {Status::collinear_predecessors, q};
    r2[q] = 1 - regression_.residual_variance();
    for (Index i = 0; i < std::ssize(causes); ++i) {
      const Index path = structure_.incoming[q][i];
      coefficients[path] = regression_.coefficient(i);
      inflation[path] = regression_.inverse_diagonal(i);
    }
  }
  if (constrained_ && pinned.empty()) {
    constrained_->clear();
    constrained_->add(0, correlations, scales);
    if (!constrained_->solve()) return {Status::collinear_predecessors, structure_.order.back()};
    pinned = constrained_->paths(0);
  }
  for (const Index q : structure_.order) {
    restricted[q] = false;
    if (!pinned.empty()) restrict(q, correlations, scales, pinned.data());
    array(effects, q) = 0;
    effects(q, q) = 1;
    for (const Index path : structure_.incoming[q]) {
      array(effects, q) += coefficients[path] * array(effects, structure_.paths[path].from);
    }
  }
  return {};
}

// Replaces the least-squares coefficients. R2 loses the variance of the change in the prediction.
void Structural::restrict(Index q, Span correlations, const double* scales, const double* values) {
  const auto from = [&](Index path) { return structure_.paths[path].from; };
  const auto wanted = [&](Index path) { return values[path] * scales[from(path)]; };
  double lost = 0;
  for (const Index a : structure_.incoming[q]) {
    for (const Index b : structure_.incoming[q]) {
      lost += (wanted(a) - coefficients[a]) * (wanted(b) - coefficients[b]) *
              correlations(from(a), from(b));
    }
  }
  r2[q] -= lost;
  restricted[q] = lost > kEpsilon;
  for (const Index path : structure_.incoming[q]) coefficients[path] = wanted(path);
}

Span Structural::implied(Span correlations) {
  // effects times the covariances of the disturbances, times effects'.
  const auto is_exogenous = [&](Index q) { return structure_.predecessors[q].empty(); };
  for (Index q = 0; q < effects.rows; ++q) {
    for (Index k = 0; k < effects.rows; ++k) {
      implied_(q, k) = is_exogenous(q) && is_exogenous(k) ? correlations(q, k) : 0;
    }
    implied_(q, q) = 1 - r2[q];
  }
  multiply(source(effects), source(implied_), weighted_);
  multiply(source(weighted_), source(effects).transposed(), implied_);
  return implied_;
}

}  // namespace latentfit::path
