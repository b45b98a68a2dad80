#include "path/structural.hpp"

namespace latentfit::path {

Structural::Structural(const Structure& structure)
    : coefficients(structure.paths.size()),
      inflation(structure.paths.size()),
      r2(structure.blocks.count()),
      effects(std::ssize(r2), std::ssize(r2)),
      structure_(structure),
      regression_(effects.rows),
      weighted_(effects.rows, effects.rows),
      implied_(effects.rows, effects.rows) {}

Outcome Structural::fit(Span correlations) {
  for (const Index q : structure_.order) {
    const auto& causes = structure_.predecessors[q];
    if (!regression_.solve(correlations, causes, q)) return {Status::collinear_predecessors, q};
    r2[q] = 1 - regression_.residual_variance();
    array(effects, q) = 0;
    effects(q, q) = 1;
    for (Index i = 0; i < std::ssize(causes); ++i) {
      const Index path = structure_.incoming[q][i];
      coefficients[path] = regression_.coefficient(i);
      inflation[path] = regression_.inverse_diagonal(i);
      array(effects, q) += coefficients[path] * array(effects, causes[i]);
    }
  }
  return {};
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
