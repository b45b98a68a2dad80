#include "path/gsca.hpp"

#include <cmath>
#include <numeric>

#include "path/eigenvalues.hpp"
#include "path/structural.hpp"
#include "support/random.hpp"

namespace latentfit::path {
namespace {

class Gsca final : public Solver {
 public:
  explicit Gsca(const Problem& problem)
      : problem_(problem),
        structure_(problem.structure),
        options_(problem.options),
        blocks_(structure_.blocks),
        state_(blocks_),
        regression_(blocks_.count()),
        residuals_(blocks_.count(), blocks_.count()),
        inner_(1, blocks_.count()),
        vectors_(3, blocks_.indicators()),
        all_(blocks_.count()) {
    if (!options_.constraints.empty()) constrained_.emplace(problem);
    std::iota(all_.begin(), all_.end(), 0);
    for (Index q = 0; q < blocks_.count(); ++q) {
      inverses_.emplace_back(blocks_.size(q), blocks_.size(q));
    }
  }

  Outcome solve(Covariance& covariance, Solution& solution) override {
    const Span matrix = covariance.working();
    covariance_ = &covariance;
    solution_ = &solution;
    for (Index q = 0; q < blocks_.count(); ++q) {
      const Span own = blocks_.diagonal(matrix, q);
      array(inverses_[q]) = array(own);
      if (invert(inverses_[q], vectors_.data)) continue;
      if (!is_reflective(q)) return {Status::collinear_block, q};
      pseudo_invert(own, inverses_[q]);
    }
    Outcome best;
    double kept = 0;
    Course course = solution.courses[0];
    solution.restarts.clear();
    for (Index start = 0; start <= options_.restarts; ++start) {
      if (start > 0) checkpoint();
      const Outcome outcome = run(matrix, start, course);
      if (start == 0 && !outcome.has_weights()) return outcome;
      const double reached = outcome.has_weights() ? criterion() : kNaN;
      solution.restarts.push_back(reached);
      // The same minimum, reached from elsewhere, differs by rounding.
      const double gain = options_.method == Method::gof ? reached - kept : kept - reached;
      if (start > 0 && !(gain > kCollinear * kept)) continue;
      best = outcome;
      kept = reached;
      solution.courses[0] = course;
      array(solution.weights) = array(state_.weights);
    }
    return best;
  }

 private:
  // Start 0 has equal weights, and the others random ones.
  Outcome run(Span matrix, Index start, Course& course) {
    double* weights = start > 0 ? vectors_.row(2) : nullptr;
    Random random(options_.seed, start);
    for (Index j = 0; weights && j < matrix.rows; ++j) weights[j] = 2 * random.uniform() - 1;
    Outcome outcome = state_.reset(matrix, weights, nullptr);
    if (outcome.ok()) outcome = fit_paths();
    if (!outcome.ok()) return outcome;
    outcome = iterate(
        options_, matrix.rows, course,
        [&](double& change) {
          const double balance =
              options_.method == Method::gof ? std::abs(explained_) / reflected() : 1;
          for (Index q = 0; q < blocks_.count(); ++q) {
            change = std::max(change, fit_weights(q, balance));
          }
          return fit_paths();
        },
        [&] { return criterion(); });
    for (Index q = 0; q < blocks_.count() && outcome.has_weights(); ++q) {
      if (!is_reflective(q) && state_.is_unrelated(q, structure_.neighbours[q])) {
        return {Status::unrelated_block, q};
      }
    }
    return outcome;
  }

  Outcome fit_paths() {
    array(residuals_) = 0;
    for (Index q = 0; q < blocks_.count(); ++q) residuals_(q, q) = 1;
    explained_ = 0;
    if (constrained_) return fit_constrained_paths();
    for (const Index q : structure_.endogenous) {
      const auto& causes = structure_.predecessors[q];
      if (!regression_.solve(state_.covariances, causes, q)) {
        return {Status::collinear_predecessors, q};
      }
      for (Index i = 0; i < std::ssize(causes); ++i) {
        residuals_(causes[i], q) = -regression_.coefficient(i);
      }
      explained_ += 1 - regression_.residual_variance();
    }
    return {};
  }

  // Constraints speak of the scores as they will be reported, whatever their signs are here.
  Outcome fit_constrained_paths() {
    const Index count = blocks_.count();
    const Matrix correlations(count, count);
    Row signs(count), scales(count);
    for (const Index q : all_) {
      signs[q] = sign_of(loadings(q), &solution_->anchors[blocks_.first(q)], blocks_.size(q));
      scales[q] = interaction_scale(problem_, *covariance_, q, loadings(q));
    }
    for (const Index q : all_) {
      array(correlations, q) = signs[q] * signs * array(state_.covariances, q);
    }
    const Outcome outcome = constrained_->fit(correlations, scales.data(), solution_->pinned);
    for (Index p = 0; p < std::ssize(structure_.paths); ++p) {
      const auto [from, to] = structure_.paths[p];
      residuals_(from, to) = -signs[from] * signs[to] * constrained_->coefficients[p];
    }
    for (const Index q : structure_.endogenous) explained_ += constrained_->r2[q];
    return outcome;
  }

  double fit_weights(Index q, double balance) {
    if (blocks_.size(q) == 1) return 0;
    for (const Index k : all_) {
      inner_(0, k) = k == q ? 0 : -dot(residuals_.row(q), residuals_.row(k), blocks_.count());
    }
    double *c = vectors_.row(0), *w = vectors_.row(1);
    state_.covariances_with(q, all_, inner_.data, c);
    combine_rows(c, inverses_[q], w);
    for (Index j = 0; j < blocks_.size(q) && is_reflective(q); ++j) {
      w[j] += balance * loadings(q)[j];
    }
    return state_.assign(q, w, 0);
  }

  const double* loadings(Index q) const { return state_.products.row(q) + blocks_.first(q); }

  bool is_reflective(Index q) const {
    return options_.method == Method::gof ? blocks_.size(q) > 1 : !options_.rules[q].formative;
  }

  // The sum of the squared loadings that the criterion counts.
  double reflected() const {
    double sum = 0;
    for (const Index q : all_) {
      if (is_reflective(q)) sum += dot(loadings(q), loadings(q), blocks_.size(q));
    }
    return sum;
  }

  double criterion() const {
    if (options_.method == Method::gsca) {
      return double(blocks_.indicators() + blocks_.count()) - explained_ - reflected();
    }
    double counted = 0;
    for (const Index q : all_) counted += is_reflective(q) ? double(blocks_.size(q)) : 0;
    const double communality = counted > 0 ? reflected() / counted : 1;
    return std::sqrt(communality * explained_ / double(structure_.endogenous.size()));
  }

  const Problem& problem_;
  const Structure& structure_;
  const Options& options_;
  const Blocks& blocks_;
  Composites state_;
  Regression regression_;
  Matrix residuals_;  // I - B
  Matrix inner_, vectors_;
  std::vector<Matrix> inverses_;
  std::vector<Index> all_;
  std::optional<Structural> constrained_;
  const Covariance* covariance_ = nullptr;  // these two during solve()
  const Solution* solution_ = nullptr;
  double explained_ = 0;  // the sum of R2
};

}  // namespace

std::unique_ptr<Solver> make_gsca(const Problem& problem) {
  return std::make_unique<Gsca>(problem);
}

// The residuals are Z O, with O = [I - W L', W (I - B)]. If they are uncorrelated, with variances
// D, the indicators' covariances are T D T', where T = (O O')^-1 O.
double gsca_srmr(const Problem& problem, Span correlations, const Solution& solution,
                 const double* paths) {
  const Structure& structure = problem.structure;
  const Blocks& blocks = structure.blocks;
  const Index size = blocks.indicators(), width = size + blocks.count();
  const Matrix o = Matrix::zeros(size, width), t(size, width), scaled(size, width);
  const Matrix implied(size, size), variances = Matrix::zeros(1, width);
  for (Index q = 0; q < blocks.count(); ++q) {
    const Span rows = o.row_range(blocks.first(q), blocks.size(q));
    for (Index i = 0; i < rows.rows; ++i) {
      const double w = solution.weights(0, blocks.first(q) + i);
      if (!problem.options.rules[q].formative) {
        array(blocks.columns(rows, q), i) = -w * array(blocks.columns(solution.cross, q), q);
      }
      rows(i, blocks.first(q) + i) += 1;
      rows(i, size + q) = w;
    }
  }
  for (Index p = 0; p < std::ssize(structure.paths); ++p) {
    const auto [from, to] = structure.paths[p];
    for (Index j = blocks.first(from); j < blocks.first(from + 1); ++j) {
      o(j, size + to) = -paths[p] * solution.weights(0, j);
    }
  }
  multiply(source(o), source(o).transposed(), implied);
  if (!invert(implied, t.data)) return kNaN;
  multiply(source(implied), source(o), t);
  multiply(source(correlations), source(o), scaled);
  for (Index i = 0; i < size; ++i) array(variances, 0) += array(o, i) * array(scaled, i);
  for (Index i = 0; i < size; ++i) array(scaled, i) = array(t, i) * array(variances, 0);
  multiply(source(scaled), source(t).transposed(), implied);

  double sum = 0;
  for (Index i = 0; i < size; ++i) {
    const double unit = variances(0, i) = 1 / std::sqrt(implied(i, i));
    for (Index j = 0; j < i; ++j) {
      sum += square(correlations(i, j) - implied(i, j) * unit * variances(0, j));
    }
  }
  return std::sqrt(2 * sum / double(size * (size + 1)));
}

}  // namespace latentfit::path
