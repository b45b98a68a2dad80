#include "regression/principal_components.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace latentfit {
namespace {

// A vector has converged at this residual, relative to its eigenvalue.
constexpr double kResidual = 1e-12;

enum { kNext, kProposed, kAnswer, kSaved, kVectors };

}  // namespace

PrincipalComponents::PrincipalComponents(const Problem& problem, Index capacity,
                                         RotationError rotation)
    : Components(problem, capacity, rotation),
      basis_(std::min(problem.variables(), 2 * capacity + 16), problem.variables()),
      vectors_(kVectors, problem.variables()) {
  rotations = Matrix(capacity, problem.variables());
  loadings = Matrix(capacity, problem.variables());
}

bool PrincipalComponents::start(const Moments* left_out) {
  if (!Components::start(left_out)) return false;
  alpha_.clear();
  beta_.clear();
  rounding_.clear();
  random_.seed();
  const auto squared_scale = array(x_vectors, kScale).square();
  trace_ = (array(x_vectors, kSquares) * squared_scale).sum();
  // Past the rank, Lanczos steps can leave values of some hundred times a product's rounding.
  floor_ = 1e4 * tolerance_ * tolerance_ * (array(problem_.total.x(), 0) * squared_scale).sum() +
           (array(problem_.x_noise(), weights.cols) * squared_scale).maxCoeff();
  next_check_ = limit_ + 4;
  next_probe_ = probe_from_ = 0;
  running_ = running_ && trace_ > 0;
  if (running_) seed();
  return true;
}

void PrincipalComponents::seed() {
  const Span next = vectors_.row_range(kNext, 1);
  for (Index j = 0; j < next.cols; ++j) {
    const double uniform = double(random_()) / double(random_.max()) - 0.5;
    next(0, j) = x_vectors(kScale, j) > 0 ? uniform : 0;
  }
  const double length = orthogonalize(next);
  // Nothing is left if the basis spans all varying columns; a zero vector then finds that out.
  array(next) *= length > 1e-9 ? 1 / length : 0;
  seeding_ = true;
}

// Returns the length that is left.
double PrincipalComponents::orthogonalize(Span vector) const {
  const Matrix along(1, size());
  const Source basis = source(basis_.row_range(0, size()));
  for (int turn = 1;; ++turn) {
    if (size() > 0) {
      multiply(source(vector), basis.transposed(), along);
      multiply(source(along), basis, vector, Write::subtract);
    }
    const double left = kernels().weighted_square(vector.data, nullptr, vector.cols);
    // As in the PLS recurrence, a projection that removed much is repeated.
    if (turn == 4 || array(along).square().sum() <= 1e-10 * left) return std::sqrt(left);
  }
}

void PrincipalComponents::propose(double* u) {
  array(vectors_, kProposed) = array(vectors_, kNext) * array(x_vectors, kScale);
  if (!running_) array(vectors_, kProposed) = 0;
  std::copy_n(vectors_.row(kProposed), vectors_.cols, u);
}

void PrincipalComponents::absorb(const double* h, double rounding) {
  if (!running_) return;
  const auto u = array(vectors_, kProposed), offset = array(x_vectors, kOffset);
  auto answer = array(vectors_, kAnswer), next = array(vectors_, kNext);
  answer = (array(h, u.size()) - weight_ * (offset * u).sum() * offset) * array(x_vectors, kScale);
  rounding += rotation_.rounding * u.square().sum();
  const double alpha = (answer * next).sum();
  const bool is_noise = !(alpha > floor_ + 16 * kEpsilon * rounding);
  const bool was_seeding = std::exchange(seeding_, false);
  if (!was_seeding) {
    answer -= alpha * next;
    if (size() > 0) answer -= beta_.back() * array(basis_, size() - 1);
    extend(alpha, rounding);
  }
  const double length = orthogonalize(vectors_.row_range(kAnswer, 1));
  const bool is_full = size() == weights.cols;
  const bool broke_down = is_noise || is_full || !(length > 0) ||
                          (!was_seeding && length <= tolerance_ * std::sqrt(trace_ * alpha));
  if (!broke_down) next = answer * (1 / length);
  if (was_seeding && !broke_down) return;
  if (!broke_down) beta_.back() = length;
  decide(broke_down, was_seeding || is_full);
}

void PrincipalComponents::extend(double alpha, double rounding) {
  if (size() == basis_.rows) {
    Matrix larger(std::min(basis_.cols, 2 * basis_.rows), basis_.cols);
    array(larger.row_range(0, size())) = array(basis_);
    basis_ = std::move(larger);
  }
  array(basis_, size()) = array(vectors_, kNext);
  alpha_.push_back(alpha);
  beta_.push_back(0);
  rounding_.push_back(rounding);
}

// Chooses between going on, starting another sequence, probing, and finishing.
void PrincipalComponents::decide(bool broke_down, bool exhausted) {
  if (probe_from_ > 0) {
    if (!broke_down && (size() < probe_from_ + probe_from_ / 6 + 3 || size() % 3 != 0)) return;
    const double weakest = converged_.values(0, limit_ - 1);
    bool missed = false;
    if (const Index length = size() - probe_from_; length > 0) {
      const Ritz probe = solve(probe_from_, true);
      const double margin = weakest * (1 + 1e-9) - probe.values(0, 0);
      missed = margin < 0;
      // Go on until the probe's largest value has settled, well short of the weakest wanted one.
      if (!missed && std::abs(beta_.back() * probe.vectors(0, length - 1)) > 0.01 * margin) return;
    }
    for (auto* values : {&alpha_, &beta_, &rounding_}) values->resize(std::size_t(probe_from_));
    probe_from_ = 0;
    if (!missed) return finish();
    next_probe_ = 2 * size();
    array(vectors_, kNext) = array(vectors_, kSaved);
    if (beta_.back() == 0) seed();
    return;
  }
  if (size() == 0) {
    running_ = false;
    return;
  }
  if (exhausted || size() >= next_check_) {
    next_check_ = size() + std::max<Index>(3, size() / 10);
    if (!exhausted && !may_have_converged()) return broke_down ? seed() : void();
    converged_ = solve(0, true);
    if (exhausted) return finish();
    bool done = count_real(converged_) == limit_;
    for (Index a = 0; done && a < limit_; ++a) {
      done = std::abs(beta_.back() * converged_.vectors(a, size() - 1)) <=
             kResidual * converged_.values(0, a);
    }
    const double left = trace_ * (1 + 1e-14) - std::accumulate(alpha_.begin(), alpha_.end(), 0.0);
    if (done && left < converged_.values(0, limit_ - 1)) return finish();
    if (done && (broke_down || size() >= next_probe_)) {
      probe_from_ = size();
      array(vectors_, kSaved) = array(vectors_, kNext);
      return seed();
    }
  }
  if (broke_down) seed();
}

PrincipalComponents::Ritz PrincipalComponents::solve(Index first, bool with_vectors) const {
  Ritz ritz{Matrix(1, size() - first),
            with_vectors ? Matrix(size() - first, size() - first) : Matrix()};
  ritz.vectors.rows = size() - first;
  if (!kernels().tridiagonal_eigen(alpha_.data() + first, beta_.data() + first, ritz.values.data,
                                   ritz.vectors)) {
    throw std::runtime_error("the eigenvalues of X'X did not converge");
  }
  return ritz;
}

// A cheap look at the weakest wanted vector. Its recurrence, run from the last element, can only
// overstate how small that element is.
bool PrincipalComponents::may_have_converged() const {
  const double value = solve(0, false).values(0, limit_ - 1);
  const double enough = beta_.back() / (kResidual * value);
  double element = 1, later = 0;
  for (std::size_t j = alpha_.size() - 1; j > 0; --j) {
    if (!(std::abs(element) < enough / 10) || beta_[j - 1] == 0) return true;
    later =
        std::exchange(element, ((value - alpha_[j]) * element - beta_[j] * later) / beta_[j - 1]);
  }
  return false;
}

// How many of the wanted eigenvalues stand above the rounding of the data and of their own sums.
Index PrincipalComponents::count_real(const Ritz& ritz) const {
  Index real = 0;
  for (; real < std::min(limit_, size()); ++real) {
    const double summed = kernels().weighted_square(ritz.vectors.row(real), alpha_.data(), size());
    if (!(ritz.values(0, real) > floor_ + 256 * kEpsilon * summed)) break;
  }
  return real;
}

void PrincipalComponents::finish() {
  running_ = false;
  count = count_real(converged_);
  // A Gram matrix cannot tell the end of the rank from a component that it has lost.
  reliable_ = count == limit_ || rounding_[0] == 0;
  multiply(source(converged_.vectors.row_range(0, count)), source(basis_.row_range(0, size())),
           weights.row_range(0, count));
  multiply(source(weights.row_range(0, count)), source(cross_).transposed(),
           y_loadings.row_range(0, count));
  for (Index a = 0; a < count; ++a) {
    auto vector = array(weights, a);
    // Of loadings that tie, as symmetry makes them, the first decides the sign.
    const double largest = vector.abs().maxCoeff() * (1 - 1e-9);
    Index first = 0;
    while (std::abs(vector[first]) < largest) ++first;
    const double sign = vector[first] < 0 ? -1 : 1;
    const double value = per_component_(kScoreSquares, a) = converged_.values(0, a);
    vector *= sign;
    array(y_loadings, a) *= sign / value;
    array(loadings, a) = vector;
    array(rotations, a) = vector * array(x_vectors, kScale);
    per_component_(kScoreMeans, a) = (array(rotations, a) * array(x_vectors, kOffset)).sum();
    per_component_(kRounding, a) =
        kernels().weighted_square(converged_.vectors.row(a), rounding_.data(), size());
  }
}

double PrincipalComponents::error(const double* reach) const {
  if (!reliable_) return std::numeric_limits<double>::infinity();
  // An eigenvector turns by the rounding over the gap to the next eigenvalue, taken as 1% of it.
  double worst = 0;
  for (Index a = 0; a < count; ++a) {
    const double far = reach ? reach[a] * std::sqrt(weight_ / score_squares(a)) / 10 : 0;
    worst = std::max(worst, per_component_(kRounding, a) / score_squares(a) * std::max(1.0, far));
  }
  return 100 * kEpsilon * worst;
}

}  // namespace latentfit
