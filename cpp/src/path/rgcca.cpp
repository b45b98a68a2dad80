#include "path/rgcca.hpp"

#include <cmath>
#include <optional>

#include "linalg/gram.hpp"
#include "path/eigenvalues.hpp"
#include "path/sample_space.hpp"
#include "path/sparsity.hpp"
#include "path/sweep.hpp"

namespace latentfit::path {
namespace {

// Deflation leaves rounding of about epsilon times the variance that there was.
constexpr double kExhausted = 1e3 * kEpsilon;
constexpr Index kPanel = 64;
constexpr int kDenseSweeps = 10;
// Criteria this close, relatively, belong to one optimum that was reached from two starts.
constexpr double kSameOptimum = 1e-7;
constexpr double kMostPairWork = 4e9;  // multiply-adds, over all pairs of indicators

class Rgcca final : public Solver {
 public:
  Rgcca(const Problem& problem, Index components)
      : problem_(problem),
        rules_(problem.options.rules),
        blocks_(problem.structure.blocks),
        components_(components),
        estimates_tau_(std::ranges::any_of(rules_, [](const Rule& r) { return r.tau < 0; })),
        bases_(blocks_.count()),
        variances_(blocks_.count()) {
    if (problem.options.sample_space) return;
    matrix_ = Matrix(blocks_.indicators(), blocks_.indicators());
    allocate(blocks_);
  }

  Outcome solve(Covariance& covariance, Solution& solution) override {
    Deflation& out = solution.deflation;
    load(covariance);
    scale_blocks(out.scales);
    Outcome outcome;
    for (Index a = 0; a < components_; ++a) {
      const Blocks& reduced = sweep_->state.blocks;
      for (Index q = 0; q < blocks_.count(); ++q) {
        const Span own = reduced.diagonal(matrix_, q);
        if (!(trace(own) > kExhausted * variances_[q])) return {Status::exhausted_block, q};
        if (rules_[q].tau < 0) sweep_->rules[q].tau = tau_of(q, covariance);
        rough_first_eigenvector(own, vectors_.row(0) + reduced.first(q), vectors_.row(1));
      }
      const Outcome found = std::ranges::count(rules_, Update::sparse, &Rule::update)
                                ? run_sparse(solution.courses[a], a > 0)
                                : sweep_->run(matrix_, vectors_.row(0), solution.courses[a], a > 0);
      if (!found.has_weights()) return found;
      if (!found.ok()) outcome = found;
      for (Index q = 0; q < blocks_.count(); ++q) record(a, q, covariance, out);
      summarize(a, out);
      for (Index q = 0; q < blocks_.count(); ++q) {
        if (a + 1 < rules_[q].components) deflate(a, q, out);
      }
    }
    array(solution.weights, 0) = array(out.weights, 0);
    return outcome;
  }

 private:
  void allocate(const Blocks& reduced) {
    sweep_.emplace(problem_.structure, problem_.options, reduced);
    sweep_->select = [this](Index q, double* w) { select(q, w); };
    loadings_ = Matrix(components_, reduced.indicators());
    vectors_ = Matrix(2, reduced.indicators());
  }

  // Thresholding a block's first axis can keep only noise, and the sweep then stays with it. So
  // there are up to two more starts, and the highest criterion wins.
  Outcome run_sparse(Course& course, bool deflated) {
    std::vector<Row> starts{array(vectors_, 0)};
    if (const Outcome begun = sweep_->begin(matrix_, vectors_.data, deflated); !begun.ok()) {
      return begun;
    }
    starts.push_back(dense_start());
    const double work = square(double(blocks_.indicators())) * double(rows_.rows);
    if (!deflated && !(problem_.options.sample_space && work > kMostPairWork)) {
      starts.push_back(paired_start());
    }
    const auto run_from = [&](Row weights) {
      for (Index q = 0; q < blocks_.count(); ++q) {
        if (rules_[q].update == Update::sparse) select(q, &weights[sweep_->state.blocks.first(q)]);
      }
      return sweep_->run(matrix_, weights.data(), course, deflated);
    };
    const Row* best = &starts[0];
    double highest = kNaN;
    for (const Row& start : starts) {
      if (!run_from(start).ok()) continue;
      const double reached = sweep_->criterion();
      if (reached <= highest + kSameOptimum * std::abs(highest)) continue;
      best = &start;
      highest = reached;
    }
    return run_from(*best);
  }

  // The weights after a few sweeps without sparsity. The Sweep must have begun.
  Row dense_start() {
    for (Rule& rule : sweep_->rules) {
      if (rule.update == Update::sparse) rule.update = Update::covariance;
    }
    double change = 0;
    for (int i = 0; i < kDenseSweeps; ++i) sweep_->step(change);
    for (Index q = 0; q < blocks_.count(); ++q) sweep_->rules[q].update = rules_[q].update;
    return array(sweep_->state.weights, 0);
  }

  // Of the pair of indicators, from linked blocks, that covaries most: one's block and place.
  std::pair<Index, Index> strongest_pair() const {
    const bool wide = problem_.options.sample_space;
    const Matrix made(wide ? kPanel : 0, blocks_.largest());
    std::pair<Index, Index> found;
    double strongest = 0;
    for (Index q = 0; q < blocks_.count(); ++q) {
      for (Index j = 0; j < blocks_.size(q); j += kPanel) {
        const Index first = blocks_.first(q) + j, count = std::min(kPanel, blocks_.size(q) - j);
        for (const Index k : problem_.structure.neighbours[q]) {
          if (k < q) continue;
          const Span across = wide ? made.row_range(0, count).col_range(0, blocks_.size(k))
                                   : blocks_.columns(matrix_.row_range(first, count), k);
          if (wide) {
            multiply(source(rows_.col_range(first, count)).transposed(),
                     source(blocks_.columns(rows_, k)), across);
          }
          for (Index i = 0; i < count; ++i) {
            const double size = array(across, i).abs().maxCoeff();
            if (size > strongest) strongest = size, found = {q, j + i};
          }
        }
      }
    }
    return found;
  }

  // The covariances with that indicator.
  Row paired_start() const {
    const auto [block, indicator] = strongest_pair();
    const Blocks& reduced = sweep_->state.blocks;
    Row unit = Row::Zero(blocks_.size(block)), start(matrix_.rows);
    unit[indicator] = 1;
    if (bases_[block]) bases_[block]->project(Row(unit).data(), unit.data());
    combine_rows(unit.data(), matrix_.row_range(reduced.first(block), reduced.size(block)),
                 start.data());
    return start;
  }

  // Sparsity belongs to the indicators, so a wide block leaves its reduced coordinates for it.
  void select(Index q, double* w) {
    const Index size = blocks_.size(q);
    const double bound = rules_[q].sparsity * std::sqrt(double(size));
    if (!bases_[q]) return soft_threshold({w, std::size_t(size)}, bound);
    selected_.resize(blocks_.indicators());
    double* full = &selected_[blocks_.first(q)];
    bases_[q]->expand(w, full);
    soft_threshold({full, std::size_t(size)}, bound);
    bases_[q]->project(full, w);
  }

  void load(Covariance& covariance) {
    const bool sample_space = problem_.options.sample_space;
    if (!sample_space) array(matrix_) = array(covariance.working());
    if (!sample_space && !estimates_tau_) return;
    rows_ = covariance.unit_rows();
    if (!problem_.options.standardize) {
      raw_rows_ = copy_of(source(rows_));
      rows_ = raw_rows_;
      for (Index i = 0; i < rows_.rows; ++i) {
        for (Index j = 0; j < rows_.cols; ++j) rows_(i, j) *= covariance.sd(j);
      }
    }
    if (estimates_tau_) deflated_rows_ = copy_of(source(rows_));
    if (sample_space) reduce();
  }

  void reduce() {
    Blocks reduced;
    for (Index q = 0; q < blocks_.count(); ++q) {
      bases_[q].reset();
      if (blocks_.size(q) > rows_.rows) bases_[q].emplace(blocks_.columns(rows_, q));
      reduced.append(bases_[q] ? bases_[q]->coordinates().rows : blocks_.size(q));
    }
    const Matrix coordinates(rows_.rows, reduced.indicators());
    for (Index q = 0; q < blocks_.count(); ++q) {
      kernels().load(bases_[q] ? source(bases_[q]->coordinates()).transposed()
                               : source(blocks_.columns(rows_, q)),
                     nullptr, reduced.columns(coordinates, q));
    }
    matrix_ = gram(source(coordinates), coordinates.rows, nullptr, {});
    allocate(reduced);
  }

  void scale_blocks(Span scales) {
    const Blocks& reduced = sweep_->state.blocks;
    for (Index q = 0; q < blocks_.count(); ++q) {
      const Span own = reduced.diagonal(matrix_, q);
      double divisor = problem_.options.block_scaling == BlockScaling::none ? 1 : trace(own);
      if (problem_.options.block_scaling == BlockScaling::lambda1) {
        LeadingEigenvalues eigenvalues(own.rows);
        eigenvalues.reset(own);
        divisor = eigenvalues.next();
      }
      const double factor = scales(0, q) = divisor > 0 ? 1 / std::sqrt(divisor) : 0;
      array(matrix_.row_range(reduced.first(q), own.rows)) *= factor;
      array(reduced.columns(matrix_, q)) *= factor;
      variances_[q] = trace(own);
    }
  }

  double tau_of(Index q, const Covariance& covariance) const {
    Row floors(blocks_.size(q));
    for (Index j = 0; j < floors.size(); ++j) {
      floors[j] = kExhausted * square(covariance.unit(blocks_.first(q) + j));
    }
    return estimate_tau(blocks_.columns(deflated_rows_, q), floors.data(), covariance);
  }

  void record(Index a, Index q, const Covariance& covariance, Deflation& out) {
    const Composites& state = sweep_->state;
    const Blocks& reduced = state.blocks;
    const auto part = [&](Span all, Index row) { return array(reduced.columns(all, q), row); };
    const double variance = state.covariances(q, q);
    part(loadings_, a) = part(state.products, q) / variance;
    const bool counts = a < rules_[q].components;
    const auto expand = [&](const double* from, Span to) {
      auto values = array(blocks_.columns(to, q), a);
      if (!counts) {
        values = kNaN;
      } else if (bases_[q]) {
        bases_[q]->expand(from, values.data());
      } else {
        values = array(from, values.size());
      }
    };
    expand(state.weights_of(q), out.weights);
    const Span weights = blocks_.columns(out.weights, q);
    const Span rotations = blocks_.columns(out.rotations, q);
    if (counts && bases_[q] && rules_[q].update == Update::sparse) {
      array(weights, a) = array(&selected_[blocks_.first(q)], weights.cols);
    }
    array(rotations, a) = array(weights, a);
    for (Index b = 0; b < a; ++b) {
      array(rotations, a) -=
          (part(loadings_, b) * part(state.weights, 0)).sum() * array(rotations, b);
    }
    expand(part(loadings_, a).data(), out.loadings);
    const double factor = std::sqrt(variance) / out.scales(0, q);
    for (Index j = blocks_.first(q); j < blocks_.first(q + 1); ++j) {
      out.loadings(a, j) *= covariance.unit(j) > 0 ? factor / covariance.unit(j) : 0;
    }
    out.tau(a, q) = counts ? sweep_->rules[q].tau : kNaN;
    out.ave(a, q) = counts ? variance * part(loadings_, a).square().sum() / variances_[q] : kNaN;
  }

  void summarize(Index a, Deflation& out) const {
    const Span s = sweep_->state.covariances, links = problem_.structure.links;
    double explained = 0, total = 0, shared = 0;
    for (Index q = 0; q < blocks_.count(); ++q) {
      for (Index k = 0; k < blocks_.count(); ++k) {
        shared += links(q, k) * square(s(q, k)) / (s(q, q) * s(k, k));
      }
      if (a >= rules_[q].components) continue;
      explained += out.ave(a, q) * variances_[q];
      total += variances_[q];
    }
    out.summary(a, 0) = explained / total;
    out.summary(a, 1) = shared / array(links).sum();
  }

  void deflate(Index a, Index q, const Deflation& out) {
    const Blocks& reduced = sweep_->state.blocks;
    const double* w = sweep_->state.weights_of(q);
    const Span own_rows = matrix_.row_range(reduced.first(q), reduced.size(q));
    const Span own_columns = reduced.columns(matrix_, q), p = reduced.columns(loadings_, q);
    combine_rows(w, own_rows, vectors_.data);
    for (Index i = 0; i < own_rows.rows; ++i) array(own_rows, i) -= p(a, i) * array(vectors_, 0);
    for (Index i = 0; i < own_columns.rows; ++i) {
      array(own_columns, i) -= dot(own_columns.row(i), w, p.cols) * array(p, a);
    }
    if (rules_[q].tau >= 0) return;
    const Span x = blocks_.columns(deflated_rows_, q);
    Row y(x.rows), along(x.cols);
    for (Index i = 0; i < x.rows; ++i)
      y[i] = dot(x.row(i), &out.weights(a, blocks_.first(q)), x.cols);
    y /= std::sqrt(y.square().sum());
    combine_rows(y.data(), x, along.data());
    for (Index i = 0; i < x.rows; ++i) array(x, i) -= y[i] * along;
  }

  const Problem& problem_;
  const std::vector<Rule>& rules_;
  const Blocks& blocks_;
  const Index components_;
  const bool estimates_tau_;
  Span rows_;  // A, where A'A is the working matrix
  Matrix raw_rows_, deflated_rows_;
  std::vector<std::optional<RowBasis>> bases_;
  std::vector<double> variances_;  // of each scaled block
  std::vector<double> selected_;   // the weights of wide sparse blocks
  // In the sweep's coordinates:
  std::optional<Sweep> sweep_;
  Matrix matrix_, loadings_, vectors_;
};

}  // namespace

std::unique_ptr<Solver> make_rgcca(const Problem& problem, Solution& solution) {
  const Index count = std::ranges::max(problem.options.rules, {}, &Rule::components).components;
  const Index indicators = problem.structure.blocks.indicators();
  const Index blocks = problem.structure.blocks.count();
  solution.courses.resize(count, solution.courses[0]);
  solution.deflation = {.weights = Matrix(count, indicators),
                        .rotations = Matrix(count, indicators),
                        .loadings = Matrix(count, indicators),
                        .tau = Matrix(count, blocks),
                        .ave = Matrix(count, blocks),
                        .summary = Matrix(count, 2),
                        .scales = Matrix(1, blocks)};
  return std::make_unique<Rgcca>(problem, count);
}

}  // namespace latentfit::path
