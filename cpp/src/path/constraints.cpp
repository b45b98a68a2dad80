#include "path/constraints.hpp"

#include <map>

namespace latentfit::path {
namespace {

std::vector<Index> number_unknowns(const std::vector<Constraint>& constraints, Index groups,
                                   std::vector<int>& signs) {
  std::map<std::pair<Index, Index>, Index> numbers;
  std::vector<Index> unknown;
  for (Index group = 0; group < groups; ++group) {
    for (const Constraint& path : constraints) {
      unknown.push_back(-1);
      if (path.parameter < 0) continue;
      const auto [found, fresh] =
          numbers.try_emplace({path.shared ? 0 : group, path.parameter}, std::ssize(signs));
      if (fresh) signs.push_back(path.sign);
      unknown.back() = found->second;
    }
  }
  return unknown;
}

}  // namespace

Index free_paths(const Problem& problem) {
  const auto& constraints = problem.options.constraints;
  if (constraints.empty()) return std::ssize(problem.structure.paths);
  return 1 + std::ranges::max(constraints, {}, &Constraint::parameter).parameter;
}

ConstrainedPaths::ConstrainedPaths(const Problem& problem, Index groups)
    : structure_(problem.structure),
      constraints_(problem.options.constraints),
      unknown_(number_unknowns(constraints_, groups, signs_)),
      normal_(std::ssize(signs_) + 1, std::ssize(signs_) + 1),
      regression_(normal_.rows),
      values_(signs_.size()),
      paths_(unknown_.size()) {}

void ConstrainedPaths::add(Index group, Span correlations, const double* scales) {
  const Index* unknown = &unknown_[group * constraints_.size()];
  for (Index a = 0; a < std::ssize(constraints_); ++a) {
    if (unknown[a] < 0) continue;
    const auto [from, to] = structure_.paths[a];
    double right = scales[from] * correlations(from, to);
    for (const Index b : structure_.incoming[to]) {
      const Index other = structure_.paths[b].from;
      const double product = scales[from] * scales[other] * correlations(from, other);
      if (unknown[b] < 0) {
        right -= product * constraints_[b].value;
      } else {
        normal_(unknown[a], unknown[b]) += product;
      }
    }
    normal_(unknown[a], normal_.rows - 1) += right;
    normal_(normal_.rows - 1, unknown[a]) += right;
  }
}

// Moves towards the least-squares values of the loose unknowns, holding each that reaches zero.
bool ConstrainedPaths::descend() {
  while (regression_.solve(normal_, loose_, normal_.rows - 1)) {
    double step = 1;
    Index blocking = -1;
    for (Index i = 0; i < std::ssize(loose_); ++i) {
      const double now = values_[loose_[i]], goal = regression_.coefficient(i);
      if (signs_[loose_[i]] * goal < 0 && now / (now - goal) <= step) {
        step = now / (now - goal);
        blocking = i;
      }
    }
    for (Index i = 0; i < std::ssize(loose_); ++i) {
      values_[loose_[i]] += step * (regression_.coefficient(i) - values_[loose_[i]]);
    }
    if (blocking < 0) return true;
    values_[loose_[blocking]] = 0;
    loose_.erase(loose_.begin() + blocking);
  }
  return false;
}

// The held unknown whose release would lower the criterion fastest, or -1.
Index ConstrainedPaths::most_wanted() const {
  const Index size = std::ssize(values_);
  Index best = -1;
  double steepest = 1e3 * kEpsilon;
  for (Index k = 0; k < size; ++k) {
    const double slope = signs_[k] * (normal_(k, size) - dot(normal_.row(k), values_.data(), size));
    if (slope > steepest && std::ranges::find(loose_, k) == loose_.end()) {
      steepest = slope;
      best = k;
    }
  }
  return best;
}

bool ConstrainedPaths::solve() {
  loose_.clear();
  for (Index k = 0; k < std::ssize(values_); ++k) {
    values_[k] = 0;
    if (signs_[k] == 0) loose_.push_back(k);
  }
  // The method ends by itself; the count only keeps rounding from making it cycle.
  for (Index round = 0; round <= 3 * std::ssize(values_); ++round) {
    if (!descend()) return false;
    const Index released = most_wanted();
    if (released < 0) break;
    loose_.push_back(released);
  }
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    paths_[i] =
        unknown_[i] < 0 ? constraints_[i % constraints_.size()].value : values_[unknown_[i]];
  }
  return true;
}

}  // namespace latentfit::path
