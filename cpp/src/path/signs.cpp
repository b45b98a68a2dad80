#include "path/signs.hpp"

#include "path/eigenvalues.hpp"
#include "path/resample.hpp"

namespace latentfit::path {
namespace {

// A score counts as determined if it correlates this much with each of that many resampled ones.
constexpr double kDetermined = 0.7;
constexpr Index kTrials = 40;
// Directions that correlate this much sign resamples alike.
constexpr double kAlike = 0.9;
// Indicators oppose each other if their sum has less than this share of their variances.
constexpr double kOpposed = 0.7;

// The correlation of the sums that weights a and b give in block q.
double correlation(const Blocks& blocks, const Fitter& fitter, Index q, const double* a,
                   const double* b) {
  const Span r = blocks.diagonal(fitter.covariance.correlations, q);
  a += blocks.first(q), b += blocks.first(q);
  double across = 0, first = 0, second = 0;
  for (Index j = 0; j < r.rows; ++j) {
    const double with_b = dot(r.row(j), b, r.cols);
    across += a[j] * with_b;
    first += a[j] * dot(r.row(j), a, r.cols);
    second += b[j] * with_b;
  }
  return across / std::sqrt(first * second);
}

// A block whose neutral direction is not like its score.
struct Doubt {
  const Problem* problem;
  Fitter* whole;
  Index depth, block;
  Index first_level = 0, levels = 0;  // or a nominal indicator, if it has levels
};

double agreement_of(const Doubt& doubt, const Fitter& trial) {
  const Solution &own = trial.solution, &whole = doubt.whole->solution;
  if (doubt.levels == 0) {
    return correlation(doubt.problem->structure.blocks, trial, doubt.block, own.weights.data,
                       whole.weights.data);
  }
  double sum = 0;
  for (Index l = doubt.first_level; l < doubt.first_level + doubt.levels; ++l) {
    if (own.level_counts[l] == 0) continue;
    sum += own.level_counts[l] * own.quantifications[l] * whole.quantifications[l];
  }
  return sum / array(&own.level_counts[doubt.first_level], doubt.levels).sum();
}

void trust(const Doubt& doubt) {
  Solution& whole = doubt.whole->solution;
  const Blocks& blocks = doubt.problem->structure.blocks;
  if (doubt.levels > 0) {
    std::copy_n(&whole.quantifications[doubt.first_level], doubt.levels,
                &whole.level_reference[doubt.first_level]);
  } else if (!doubt.problem->is_interaction(doubt.block)) {
    const Index first = blocks.first(doubt.block);
    std::copy_n(&whole.weights(0, first), blocks.size(doubt.block), &whole.reference[first]);
  }
}

void set_neutral_levels(const Problem& problem, Fitter& whole, Index depth,
                        std::vector<Doubt>& doubts) {
  Solution& solution = whole.solution;
  solution.level_reference.resize(solution.quantifications.size());
  Index first = 0;
  for (const Category& category : problem.options.categories) {
    double trend = 0;
    for (Index l = first; l < first + category.levels; ++l) {
      trend += solution.level_counts[l] * solution.quantifications[l] * double(l);
    }
    for (Index l = 0; l < category.levels; ++l) {
      solution.level_reference[first + l] = double(trend < 0 ? -l : l);
    }
    if (!category.ordinal) doubts.push_back({&problem, &whole, depth, 0, first, category.levels});
    first += category.levels;
  }
}

void set_neutral(const Problem& problem, Fitter& whole, Index depth, std::vector<Doubt>& doubts) {
  const Blocks& blocks = problem.structure.blocks;
  Solution& solution = whole.solution;
  std::vector<double> neutral = solution.anchors;
  for (Index q = 0; q < blocks.count(); ++q) {
    const Span r = blocks.diagonal(whole.covariance.correlations, q);
    if (!problem.earlier && array(r).sum() < kOpposed * double(r.rows)) {
      LeadingEigenvalues axes(r.rows);
      axes.reset(r);
      axes.next();
      const double sign = sign_of(&solution.cross(q, blocks.first(q)), axes.vector(), r.rows);
      for (Index j = 0; j < r.rows; ++j) neutral[blocks.first(q) + j] = sign * axes.vector()[j];
    }
    // A nominal indicator has no direction to give, unless the block has nothing else.
    const auto is_nominal = [&](const Category& category) {
      return !category.ordinal && category.column >= blocks.first(q) &&
             category.column < blocks.first(q + 1);
    };
    const auto& categories = problem.options.categories;
    const bool mixed = std::ranges::count_if(categories, is_nominal) < r.rows;
    for (const Category& category : categories) {
      if (mixed && is_nominal(category)) neutral[category.column] = 0;
    }
    if (!(correlation(blocks, whole, q, solution.weights.data, neutral.data()) >= kAlike)) {
      doubts.push_back({&problem, &whole, depth, q});
    }
  }
  // A later stage's own anchors follow the stage before, in whichever resample that is.
  if (problem.earlier) std::ranges::fill(neutral, kNaN);
  solution.reference = std::move(neutral);
}

}  // namespace

void choose_references(const Problem& problem, Fitter& whole) {
  // Horst's criterion fixes the signs, and a wide block has no correlations to look at.
  if (problem.options.scheme == Scheme::horst || problem.options.sample_space) return;
  std::vector<Doubt> doubts;
  const Problem* stage = &problem;
  Index depth = 0;
  for (Fitter* fitter = &whole; fitter && !stage->options.sample_space; ++depth) {
    set_neutral(*stage, *fitter, depth, doubts);
    set_neutral_levels(*stage, *fitter, depth, doubts);
    fitter = fitter->earlier();
    stage = stage->earlier.get();
  }
  if (doubts.empty()) return;

  const Index n = problem.sample->values.rows;
  const Plan plan = bootstrap_plan(std::vector<Index>(n), 0);
  const Matrix agreement(std::ssize(doubts), kTrials);
  array(agreement) = 1;
  for_each_fit(problem, "aligning", kTrials, [&] {
    return [&, weights = Row(n)](Fitter& fitter, Index i) mutable {
      weights = 0;
      plan(i, weights.data());
      if (!fitter.fit(weights.data(), &whole.solution).has_weights()) return;
      for (Index d = 0; d < agreement.rows; ++d) {
        const Doubt& doubt = doubts[d];
        const Fitter* own = &fitter;
        for (Index k = 0; k < doubt.depth; ++k) own = own->earlier();
        agreement(d, i) = agreement_of(doubt, *own);
      }
    };
  });
  for (Index d = 0; d < agreement.rows; ++d) {
    if (!(array(agreement, d).abs() < kDetermined).any()) trust(doubts[d]);
  }
}

}  // namespace latentfit::path
