#include "path/rebus.hpp"

#include <utility>

#include "path/groups.hpp"

namespace latentfit::path {
namespace {

void write_residuals(const Structure& structure, const Fitter& fitter, const Structural& fitted,
                     Span out) {
  const Blocks& blocks = structure.blocks;
  Row scores(blocks.count());
  for (Index i = 0; i < out.rows; ++i) {
    double* row = out.row(i);
    fitter.covariance.standardize_row(i, row);
    fitter.score(row, scores.data());
    for (Index q = 0; q < blocks.count(); ++q) {
      array(blocks.columns(out, q), i) -=
          scores[q] * array(blocks.columns(fitter.solution.cross, q), q);
    }
    row += blocks.indicators();
    for (const Index q : structure.endogenous) {
      double rest = scores[q];
      for (const Index p : structure.incoming[q]) {
        rest -= fitted.coefficients[p] * scores[structure.paths[p].from];
      }
      *row++ = rest;
    }
  }
}

Matrix room_for_residuals(const Problem& problem) {
  const Structure& structure = problem.structure;
  return {problem.sample->values.rows,
          structure.blocks.indicators() + std::ssize(structure.endogenous)};
}

// Each row's share of the weighted squares. Single indicators leave none, and then rows are alike.
Row shares(Span residuals, const Row& explained) {
  const Row weights = explained.max(kEpsilon).inverse();
  Row sums(residuals.rows);
  for (Index i = 0; i < sums.size(); ++i) sums[i] = (array(residuals, i).square() * weights).sum();
  if (!(sums.mean() > kEpsilon)) sums = 1;
  return sums / sums.sum();
}

Row distances(const Structure& structure, const Fitter& fitter, const Structural& fitted,
              Span residuals) {
  const Blocks& blocks = structure.blocks;
  write_residuals(structure, fitter, fitted, residuals);
  Row communalities(blocks.indicators()), r2(structure.endogenous.size());
  for (Index q = 0; q < blocks.count(); ++q) {
    communalities.segment(blocks.first(q), blocks.size(q)) =
        array(blocks.columns(fitter.solution.cross, q), q).square();
  }
  for (Index k = 0; k < r2.size(); ++k) r2[k] = fitted.r2[structure.endogenous[k]];
  return shares(residuals.col_range(0, blocks.indicators()), communalities) *
         shares(residuals.col_range(blocks.indicators(), r2.size()), r2);
}

}  // namespace

Matrix residuals(const Problem& problem) {
  Fitter whole(problem);
  fit_whole(whole);
  Structural fitted(problem);
  fitted.fit(whole.solution);
  Matrix out = room_for_residuals(problem);
  write_residuals(problem.structure, whole, fitted, out);
  return out;
}

Classes rebus(const Problem& problem, std::vector<Index> labels, double settled,
              Index most_rounds) {
  const Index count = std::ranges::max(labels) + 1, n = std::ssize(labels);
  Fitter whole(problem);
  fit_whole(whole);
  GroupFitter groups(problem, count, whole.solution);
  Structural fitted(problem);
  const Matrix spare = room_for_residuals(problem), closeness(count, n);
  Classes found{std::move(labels), {}, {}};
  for (Index round = 0; round < most_rounds; ++round) {
    checkpoint();
    found.outcome = groups.fit(found.labels);
    for (Index g = 0; g < count && found.outcome.ok(); ++g) {
      found.outcome = fitted.fit(groups.fitters[g].solution);
      found.outcome.group = g;
      array(closeness, g) = distances(problem.structure, groups.fitters[g], fitted, spare);
    }
    if (!found.outcome.ok()) break;
    Index& moved = found.moved.emplace_back(0);
    for (Index i = 0; i < n; ++i) {
      Index nearest = 0;
      for (Index g = 1; g < count; ++g) {
        if (closeness(g, i) < closeness(nearest, i)) nearest = g;
      }
      moved += std::exchange(found.labels[i], nearest) != nearest;
    }
    if (double(moved) < settled || moved == 0) break;
  }
  return found;
}

}  // namespace latentfit::path
