#include "path/consistent.hpp"

namespace latentfit::path {
namespace {

// Exact data, such as a population's matrix, may pass 1 by the tolerance of the weights.
constexpr double kOne = 1 + 1e-7;

// The product of the reliabilities of a column's one or two factors.
double of_factors(Column column, const Solution& earlier) {
  const auto of = [&](Index variable) {
    const Index q = variable - std::ssize(earlier.indicator_reliabilities);
    return q < 0 ? earlier.indicator_reliabilities[variable] : earlier.reliabilities[q];
  };
  return of(column.first) * (column.is_product() ? of(column.second) : 1);
}

// An earlier score brings its reliability along. The product of two, with independent errors, has
// an error variance of 1 less the product of theirs (Dijkstra and Schermelleh-Engel 2014).
double known_reliability(const Problem& problem, const Covariance& covariance,
                         const Solution& solution, Index j) {
  if (!problem.earlier) return 1;
  const double factors = of_factors(problem.columns[j], *solution.earlier);
  if (!problem.columns[j].is_product()) return factors;
  return 1 - (1 - factors) / square(covariance.sd(j) * covariance.count / (covariance.count - 1));
}

}  // namespace

// Here w'(R - I)w is 1 - w'w, since the score has unit variance.
double rho_a(const double* w, Index size) {
  if (size == 1) return 1;
  double second = 0, fourth = 0;
  for (Index j = 0; j < size; ++j) {
    second += square(w[j]);
    fourth += square(square(w[j]));
  }
  return square(second) * (1 - second) / (square(second) - fourth);
}

Outcome correct_for_attenuation(const Problem& problem, const Covariance& covariance,
                                Solution& solution) {
  const Blocks& blocks = problem.structure.blocks;
  const Span correlations = solution.correlations;
  solution.reliabilities.resize(blocks.count());
  solution.indicator_reliabilities.resize(blocks.indicators());
  Outcome outcome;
  for (Index q = 0; q < blocks.count(); ++q) {
    const Index first = blocks.first(q), size = blocks.size(q);
    const double* w = &solution.weights(0, first);
    double rho = 1;
    for (Index j = 0; j < size; ++j) {
      const double known = known_reliability(problem, covariance, solution, first + j);
      solution.indicator_reliabilities[first + j] = known;
      rho -= square(w[j]) * (1 - known);
    }
    const bool factor = size > 1 && !problem.options.rules[q].formative;
    if (factor) rho = rho_a(w, size);
    if (!(rho > 0 && std::isfinite(rho))) return {Status::unreliable_block, q};
    if (rho > kOne && outcome.ok()) outcome = {Status::reliability_above_one, q};
    solution.reliabilities[q] = rho;

    const double root = std::sqrt(rho), length = dot(w, w, size);
    for (Index j = 0; j < blocks.indicators(); ++j) {
      double& loading = solution.cross(q, j);
      if (j < first || j >= first + size) {
        loading /= root;
      } else if (factor) {
        loading = w[j - first] * root / length;
        if (std::abs(loading) > kOne && outcome.ok()) outcome = {Status::loading_above_one, j};
      }
    }
    for (Index k = 0; k < blocks.count(); ++k) {
      if (k != q) correlations(k, q) = correlations(q, k) /= root;
    }
    if (problem.is_interaction(q)) {
      solution.scales[q] *= std::sqrt(rho / of_factors(problem.columns[first], *solution.earlier));
    }
  }
  Row spare(blocks.count());
  if (outcome.ok() && !invert(copy_of(source(correlations)), spare.data())) {
    outcome = {Status::indefinite_correlations};
  }
  return outcome;
}

}  // namespace latentfit::path
