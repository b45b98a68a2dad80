#include "path/groups.hpp"

#include "path/signs.hpp"
#include "support/random.hpp"

namespace latentfit::path {
namespace {

Outcome in_group(Outcome outcome, Index group) {
  if (!outcome.ok()) outcome.group = group;
  return outcome;
}

// Writes the groups' kept numbers to a column, as record() does for one fit.
Outcome record_groups(const GroupFitter& groups, Outcome fitted, Assessment& assessment,
                      Rows numbers, Span column) {
  const Index size = std::ssize(numbers);
  Outcome outcome = fitted;
  for (Index g = 0; g < std::ssize(groups.fitters) && fitted.ok(); ++g) {
    const Outcome own = in_group(
        record(groups.fitters[g], {}, assessment, numbers, column.row_range(g * size, size)), g);
    if (outcome.ok()) outcome = own;
    if (!own.ok() && groups.fitters[g].inadmissible.ok()) outcome = fitted = own;
  }
  if (!fitted.ok()) array(column) = kNaN;
  return outcome;
}

class Invariance {
 public:
  Invariance(const Problem& problem, Rows rows)
      : problem_(problem),
        blocks_(problem.structure.blocks),
        rows_(rows),
        values_(std::ssize(rows), blocks_.indicators()),
        scores_{Matrix(std::ssize(rows), blocks_.count()),
                Matrix(std::ssize(rows), blocks_.count())} {}

  // The rows' centred scores under a fit's weights, with indicators standardised over these rows.
  void score(const Fitter& fitter, Span scores) {
    Row sums = Row::Zero(values_.cols), squares = sums;
    for (Index i = 0; i < values_.rows; ++i) {
      fitter.covariance.standardize_row(rows_[i], values_.row(i));
      sums += array(values_, i);
      squares += array(values_, i).square();
    }
    const double n = double(values_.rows);
    const Row means = sums / n, variances = squares / n - means.square();
    Row factors = (variances > 0).select(variances.rsqrt(), 0);
    if (!problem_.options.standardize) factors = 1;
    for (Index i = 0; i < values_.rows; ++i) {
      array(values_, i) = (array(values_, i) - means) * factors;
      fitter.score(values_.row(i), scores.row(i));
    }
  }

  void measure(const GroupFitter& groups, Rows labels, Span pooled, Span column) {
    const Index count = blocks_.count();
    for (int g = 0; g < 2; ++g) score(groups.fitters[g], scores_[g]);
    for (Index q = 0; q < count; ++q) {
      double products[3] = {}, sizes[2] = {}, sums[2] = {}, squares[2] = {}, variances[2];
      for (Index i = 0; i < values_.rows; ++i) {
        const double a = scores_[0](i, q), b = scores_[1](i, q);
        products[0] += a * a, products[1] += b * b, products[2] += a * b;
        const Index g = labels[rows_[i]];
        sizes[g] += 1, sums[g] += pooled(i, q), squares[g] += square(pooled(i, q));
      }
      for (int g = 0; g < 2; ++g) {
        variances[g] = (squares[g] - square(sums[g]) / sizes[g]) / (sizes[g] - 1);
      }
      column(q, 0) = products[2] / std::sqrt(products[0] * products[1]);
      column(count + q, 0) = sums[0] / sizes[0] - sums[1] / sizes[1];
      column(2 * count + q, 0) = std::log(variances[0] / variances[1]);
    }
  }

 private:
  const Problem& problem_;
  const Blocks& blocks_;
  Rows rows_;
  Matrix values_, scores_[2];
};

}  // namespace

GroupFitter::GroupFitter(const Problem& problem, Index groups, const Solution& like,
                         bool record_courses)
    : problem_(problem), like_(like), weights_(groups, problem.sample->values.rows) {
  for (Index g = 0; g < groups; ++g) fitters.emplace_back(problem, record_courses);
  if (std::ranges::any_of(problem.options.constraints, &Constraint::shared)) {
    shared_.emplace(problem, groups);
  }
}

Outcome GroupFitter::fit(Rows labels, const double* weights) {
  array(weights_) = 0;
  for (Index i = 0; i < weights_.cols; ++i) {
    if (labels[i] >= 0) weights_(labels[i], i) = weights ? weights[i] : 1;
  }
  Outcome outcome;
  for (Index g = 0; g < weights_.rows; ++g) {
    Fitter& fitter = fitters[g];
    if (array(weights_, g).sum() < 2) return in_group({Status::constant_indicator}, g);
    fitter.solution.pinned.clear();
    const Outcome own = fitter.fit(weights_.row(g), &like_);
    if (!fitter.constant.ok()) return in_group(fitter.constant, g);
    if (!own.has_weights()) return in_group(own, g);
    if (outcome.ok()) outcome = in_group(own, g);
  }
  const Outcome joint = shared_ ? share_paths() : Outcome();
  return joint.ok() ? outcome : joint;
}

// Where the weights depend on the paths, the two are fitted in turn, which lowers the sum of the
// groups' criteria.
Outcome GroupFitter::share_paths() {
  const Options& options = problem_.options;
  for (Index round = 0; round < options.max_iterations; ++round) {
    shared_->clear();
    for (Index g = 0; g < weights_.rows; ++g) {
      shared_->add(g, fitters[g].solution.correlations, fitters[g].solution.scales.data());
    }
    if (!shared_->solve()) {
      return {Status::collinear_predecessors, problem_.structure.order.back()};
    }
    double change = round == 0 ? 1 : 0;
    for (Index g = 0; g < weights_.rows; ++g) {
      auto& pinned = fitters[g].solution.pinned;
      const auto paths = shared_->paths(g);
      for (std::size_t p = 0; p < pinned.size(); ++p) {
        change = std::max(change, std::abs(pinned[p] - paths[p]));
      }
      pinned.assign(paths.begin(), paths.end());
    }
    // The weights behind the paths are themselves known only to the tolerance.
    if (!options.fits_paths() || (round > 0 && change <= 10 * options.tolerance)) return {};
    for (Index g = 0; g < weights_.rows; ++g) {
      if (const Outcome own = fitters[g].solve(&like_); !own.ok()) return in_group(own, g);
    }
    checkpoint();
  }
  return {Status::not_converged};
}

Replicates resample_groups(const Problem& problem, Rows labels, Index count, const Plan& plan,
                           Measures kept) {
  const Index size = std::ranges::max(labels) + 1;
  Fitter whole(problem);
  fit_whole(whole);
  choose_references(problem, whole);
  const std::vector<Index> numbers = kept_numbers(problem, kept);
  Replicates result{Matrix(size * std::ssize(numbers), count), std::vector<Outcome>(count)};
  for_each_task(problem, "resampling", count, size, [&] {
    return [&, groups = std::make_unique<GroupFitter>(problem, size, whole.solution),
            assessment = Assessment(problem, kept),
            weights = Row(std::ssize(labels))](Index i) mutable {
      weights = 0;
      plan(i, weights.data());
      result.outcomes[i] = record_groups(*groups, groups->fit(labels, weights.data()), assessment,
                                         numbers, result.values.col_range(i, 1));
    };
  });
  return result;
}

Replicates permute_groups(const Problem& problem, const Problem& aligned, Rows labels, Index count,
                          std::uint64_t seed, Measures kept) {
  Fitter whole(problem);
  fit_whole(whole);
  choose_references(problem, whole);
  std::vector<Index> rows;
  for (Index i = 0; i < std::ssize(labels); ++i) {
    if (labels[i] >= 0) rows.push_back(i);
  }
  const Index constructs = problem.structure.blocks.count();
  const Matrix pooled(std::ssize(rows), constructs);
  Invariance(problem, rows).score(whole, pooled);
  const std::vector<Index> numbers = kept_numbers(problem, kept);
  const Index measured = 2 * std::ssize(numbers);
  Replicates result{Matrix(measured + 3 * constructs, count + 1), std::vector<Outcome>(count + 1)};
  for_each_task(problem, "permuting", count + 1, 2, [&] {
    return [&, groups = std::make_unique<GroupFitter>(aligned, 2, whole.solution),
            assessment = Assessment(aligned, kept), invariance = Invariance(aligned, rows),
            dealt = std::vector(labels.begin(), labels.end()), order = rows](Index i) mutable {
      order = rows;
      Random random(seed, i);
      if (i > 0) shuffle(order, random);
      for (std::size_t k = 0; k < rows.size(); ++k) dealt[rows[k]] = labels[order[k]];
      const Span column = result.values.col_range(i, 1);
      const Outcome fitted = groups->fit(dealt);
      if (fitted.ok()) {
        invariance.measure(*groups, dealt, pooled, column.row_range(measured, 3 * constructs));
      }
      result.outcomes[i] = record_groups(*groups, fitted, assessment, numbers, column);
    };
  });
  return result;
}

}  // namespace latentfit::path
