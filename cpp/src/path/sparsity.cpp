#include "path/sparsity.hpp"

#include <numeric>
#include <utility>

#include "path/folds.hpp"
#include "support/random.hpp"

namespace latentfit::path {
namespace {

void set_sparsity(Problem& problem, const double* values) {
  for (Rule& rule : problem.options.rules) {
    rule.sparsity = *values++;
    rule.components = 1;
  }
}

void shuffle_blocks(const Sample& given, const Blocks& blocks, Random* random, Sample& out) {
  std::vector<Index> order(given.values.rows);
  std::iota(order.begin(), order.end(), 0);
  array(out.shift) = array(given.shift);
  for (Index q = 0; q < blocks.count(); ++q) {
    if (random) shuffle(order, *random);
    const auto move = [&](Span from, Span to) {
      for (Index i = 0; i < to.rows; ++i) {
        array(blocks.columns(to, q), i) = array(blocks.columns(from, q), order[i]);
      }
    };
    move(given.values, out.values);
    move(given.observed, out.observed);
  }
}

// Returns the criterion of the scores' correlations, and writes each row's influence on it.
double held_out_criterion(const Problem& problem, Span scores, Span influence) {
  for (Index q = 0; q < scores.rows; ++q) {
    array(scores, q) -= array(scores, q).mean();
    array(scores, q) /= std::sqrt(array(scores, q).square().mean());
  }
  const Scheme scheme = problem.options.scheme;
  double criterion = 0;
  array(influence) = 0;
  for (Index q = 0; q < scores.rows; ++q) {
    for (const Index k : problem.structure.neighbours[q]) {
      const auto a = array(scores, q), b = array(scores, k);
      const double r = (a * b).mean(), link = problem.structure.links(q, k);
      const double factor = scheme == Scheme::factorial  ? r
                            : scheme == Scheme::centroid ? std::copysign(1.0, r)
                                                         : 1;
      criterion += link * factor * r;
      array(influence, 0) += link * factor * (scheme == Scheme::factorial ? 2 : 1) *
                             (a * b - r / 2 * (a.square() + b.square()));
    }
  }
  return criterion;
}

}  // namespace

// With the k largest values kept, the threshold solves a quadratic. Working with their gaps from
// the largest keeps near ties exact.
void soft_threshold(std::span<double> c, double bound) {
  auto w = array(as_row(c.data(), std::ssize(c)), 0);
  const double length = std::sqrt(w.square().sum());
  if (!(length > 0)) return;
  w /= length;
  if (w.abs().sum() <= bound) return;
  const double top = w.abs().maxCoeff();
  Row gaps = top - w.abs();
  std::sort(gaps.data(), gaps.data() + gaps.size());

  const double tied = double((gaps == 0).count());
  if (square(bound) <= tied) {
    // No threshold parts equal values, and any split among them is as good. The first gets most.
    const double most = (bound + std::sqrt((tied - 1) * (tied - square(bound)))) / tied;
    bool first = true;
    for (double& value : c) {
      const double share = std::abs(value) < top         ? 0
                           : std::exchange(first, false) ? most
                                                         : (bound - most) / (tied - 1);
      value = share > 0 ? std::copysign(share, value) : 0;
    }
    return;
  }
  double mean = 0, spread = 0, k = 0;
  for (Index i = 0; i < gaps.size(); ++i) {
    const double step = gaps[i] - mean;
    mean += step / ++k;
    spread += step * (gaps[i] - mean);
    const double room = (i + 1 < gaps.size() ? gaps[i + 1] : top) - mean;
    if (k > square(bound) && k * (k - square(bound)) * square(room) >= square(bound) * spread &&
        room > 0) {
      break;
    }
  }
  const double reach =
      k > square(bound)
          ? std::min(top, mean + bound * std::sqrt(spread / (k * (k - square(bound)))))
          : top;
  for (double& value : c) {
    const double kept = reach - (top - std::abs(value));
    value = kept > 0 ? std::copysign(kept, value) : 0;
  }
  w /= std::sqrt(w.square().sum());
}

Matrix permute_blocks(const Problem& problem, const Source& candidates, Index count,
                      std::uint64_t seed) {
  const Sample& given = *problem.sample;
  Matrix criteria(candidates.rows, count + 1);
  for_each_task(problem, "permuting", count + 1, candidates.rows, [&] {
    return [&](Index i) {
      auto sample =
          std::make_shared<Sample>(Sample::blank(given, given.values.cols, given.has_gaps()));
      Random random(seed, i);
      shuffle_blocks(given, problem.structure.blocks, i > 0 ? &random : nullptr, *sample);
      Problem shuffled{problem.structure.copy(), problem.options, sample, {}, {}};
      set_sparsity(shuffled, candidates.row(0));
      Fitter fitter(shuffled, true);
      bool prepared = false;
      for (Index c = 0; c < candidates.rows; ++c) {
        set_sparsity(shuffled, candidates.row(c));
        const bool fitted = (prepared ? fitter.solve(nullptr) : fitter.fit(nullptr)).has_weights();
        prepared |= fitted;
        criteria(c, i) = fitted ? fitter.solution.courses[0].criteria.back() : kNaN;
        checkpoint();
      }
    };
  });
  return criteria;
}

Matrix cross_validate_sparsity(Problem& problem, const Source& candidates, Rows labels) {
  const Blocks& blocks = problem.structure.blocks;
  const Index n = std::ssize(labels);
  const Matrix scores(blocks.count(), n), influence(candidates.rows, n);
  Matrix out(candidates.rows, 2);
  array(out) = kNaN;
  const auto score = [&](const Fitter& fitter, Rows tested) {
    Row row(blocks.indicators()), own(blocks.count());
    for (const Index i : tested) {
      fitter.covariance.standardize_row(i, row.data());
      fitter.score(row.data(), own.data());
      for (Index q = 0; q < blocks.count(); ++q) scores(q, i) = own[q];
    }
    return Outcome{};
  };
  Index best = -1;
  for (Index c = 0; c < candidates.rows; ++c) {
    set_sparsity(problem, candidates.row(c));
    Fitter whole(problem);
    if (!whole.fit(nullptr).has_weights() ||
        !std::ranges::all_of(for_each_fold(problem, labels, score, &whole.solution),
                             &Outcome::ok)) {
      continue;
    }
    out(c, 0) = held_out_criterion(problem, scores, influence.row_range(c, 1));
    if (best < 0 || out(c, 0) > out(best, 0)) best = c;
  }
  for (Index c = 0; c < candidates.rows; ++c) {
    if (std::isnan(out(c, 0))) continue;
    const double squares = (array(influence, c) - array(influence, best)).square().sum();
    out(c, 1) = std::sqrt(squares / double(n * (n - 1)));
  }
  return out;
}

}  // namespace latentfit::path
