#include "path/sweep.hpp"

#include <cmath>

#include "path/eigenvalues.hpp"

namespace latentfit::path {
namespace {

// Rows of Sweep::vectors_.
enum { kCovariances, kProposed, kVectors };

bool needs_inverse(const Rule& rule) { return rule.update == Update::inverse && rule.tau < 1; }

}  // namespace

Sweep::Sweep(const Structure& structure, const Options& options, const Blocks& blocks)
    : rules(options.rules),
      state(blocks),
      structure_(structure),
      options_(options),
      predecessors_(blocks.count()),
      inverses_(blocks.count()),
      regressions_(blocks.count()),
      inner_(1, blocks.count()),
      vectors_(kVectors, blocks.indicators()) {
  for (Index q = 0; q < blocks.count(); ++q) {
    const Index size = blocks.size(q);
    if (needs_inverse(rules[q])) inverses_[q] = Matrix(size, size);
    if (rules[q].update == Update::pls) {
      regressions_[q].emplace(size, std::min(size, rules[q].components));
    }
  }
}

Outcome Sweep::invert_blocks(bool deflated) {
  for (Index q = 0; q < state.blocks.count(); ++q) {
    if (!needs_inverse(rules[q])) continue;
    const Span m = inverses_[q];
    const double tau = rules[q].tau;
    array(m) = (1 - tau) * array(state.own_matrix(q));
    for (Index j = 0; j < m.rows; ++j) m(j, j) += tau;
    if (deflated && tau == 0) {
      pseudo_invert(m, m);
    } else if (!invert(m, vectors_.data)) {
      return {Status::collinear_block, q};
    }
  }
  return {};
}

bool Sweep::inner_weights(Index q, double* e) {
  const Span s = state.covariances;
  const auto& neighbours = structure_.neighbours[q];
  const double* link = structure_.links.row(q);
  switch (options_.scheme) {
    case Scheme::horst:
      for (const Index k : neighbours) e[k] = link[k];
      return true;
    case Scheme::centroid:
      for (const Index k : neighbours) e[k] = s(q, k) < 0 ? -link[k] : link[k];
      return true;
    case Scheme::factorial:
      // The common divisor keeps raw units from piling up.
      for (const Index k : neighbours) e[k] = link[k] * s(q, k) / s(q, q);
      return true;
    case Scheme::path: break;
  }
  for (const Index k : neighbours) {
    const bool standardised = rules[q].tau == 0 && rules[k].tau == 0;
    e[k] = standardised ? s(q, k) : s(q, k) / std::sqrt(s(q, q) * s(k, k));
  }
  const auto& causes = structure_.predecessors[q];
  if (causes.empty()) return true;
  if (!predecessors_.solve(s, causes, q)) return false;
  for (Index i = 0; i < std::ssize(causes); ++i) e[causes[i]] = predecessors_.coefficient(i);
  return true;
}

bool Sweep::regress(Index q, InnerRegression& regression, double* e) {
  if (!inner_weights(q, e)) return false;
  const auto& neighbours = structure_.neighbours[q];
  double variance = 0;
  for (const Index k : neighbours) {
    for (const Index l : neighbours) variance += e[k] * e[l] * state.covariances(k, l);
  }
  const double factor = variance > 0 ? 1 / std::sqrt(variance) : 0;
  for (const Index k : neighbours) e[k] *= factor;
  state.covariances_with(q, neighbours, e, vectors_.row(kCovariances));
  regression.fit(state.own_matrix(q), vectors_.row(kCovariances));
  return true;
}

bool Sweep::propose(Index q, double* w) {
  if (auto& regression = regressions_[q]) {
    if (!regress(q, *regression, inner_.data)) return false;
    regression->coefficients(rules[q].components, w);
    return true;
  }
  if (!inner_weights(q, inner_.data)) return false;
  double* c = needs_inverse(rules[q]) ? vectors_.row(kCovariances) : w;
  state.covariances_with(q, structure_.neighbours[q], inner_.data, c);
  if (c != w) combine_rows(c, inverses_[q], w);
  if (rules[q].update == Update::sparse) select(q, w);
  return true;
}

Outcome Sweep::step(double& change) {
  const Blocks& blocks = state.blocks;
  // A single indicator has only its sign to find, and only Horst's scheme depends on that.
  const Index fixed_size = options_.scheme == Scheme::horst ? 0 : 1;
  const bool at_once = options_.procedure == Procedure::wold;
  const auto proposed = [&](Index q) { return vectors_.row(kProposed) + blocks.first(q); };
  const auto accept = [&](Index q) {
    const bool rescale = rules[q].update != Update::sparse;
    change = std::max(change, state.assign(q, proposed(q), rules[q].tau, rescale));
  };
  for (Index q = 0; q < blocks.count(); ++q) {
    if (blocks.size(q) == fixed_size) continue;
    if (!propose(q, proposed(q))) return {Status::collinear_predecessors, q};
    if (at_once) accept(q);
  }
  for (Index q = 0; q < blocks.count() && !at_once; ++q) {
    if (blocks.size(q) != fixed_size) accept(q);
  }
  return {};
}

double Sweep::criterion() const {
  const auto s = array(state.covariances), links = array(structure_.links);
  if (options_.scheme == Scheme::horst) return (links * s).sum();
  if (options_.scheme == Scheme::centroid) return (links * s.abs()).sum();
  return (links * s.square()).sum();
}

Outcome Sweep::begin(Span matrix, const double* start, bool deflated) {
  const Outcome begun = state.reset(matrix, start, rules.data());
  return begun.ok() ? invert_blocks(deflated) : begun;
}

Outcome Sweep::run(Span matrix, const double* start, Course& course, bool deflated) {
  if (const Outcome begun = begin(matrix, start, deflated); !begun.ok()) return begun;
  const Outcome outcome = iterate(
      options_, matrix.rows, course, [&](double& change) { return step(change); },
      [&] { return criterion(); });
  for (Index q = 0; q < state.blocks.count() && outcome.has_weights(); ++q) {
    if (state.is_unrelated(q, structure_.neighbours[q])) return {Status::unrelated_block, q};
  }
  return outcome;
}

}  // namespace latentfit::path
