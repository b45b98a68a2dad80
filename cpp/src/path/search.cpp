#include "path/search.hpp"

#include <cmath>

namespace latentfit::path {
namespace {

class Search {
 public:
  Search(const Equation& equation, double n, Index most)
      : variables_(equation.required),
        required_(std::ssize(variables_)),
        n_(n),
        penalty_(std::log(n)),
        most_(most) {
    variables_.insert(variables_.end(), equation.candidates.begin(), equation.candidates.end());
    last_ = std::ssize(variables_);
    variables_.push_back(equation.target);
    for (Index depth = 0; depth <= last_; ++depth) levels_.emplace_back(last_ + 1, last_ + 1);
  }

  const std::vector<Subset>& run(Span correlations) {
    best_.clear();
    for (Index i = 0; i <= last_; ++i) {
      for (Index j = i; j <= last_; ++j) {
        levels_[0](i, j) = correlations(variables_[i], variables_[j]);
      }
    }
    Index depth = 0;
    while (depth < last_ && enter(depth, depth)) ++depth;
    floor_ = depth == last_ ? misfit(last_) : -std::numeric_limits<double>::infinity();
    if (depth >= required_ && levels_[required_](last_, last_) > 0) visit(required_, required_, 0);
    return best_;
  }

 private:
  double misfit(Index depth) const { return n_ * std::log(levels_[depth](last_, last_)); }

  // Regresses variable k out of the later ones, from one level's upper triangle into the next.
  bool enter(Index depth, Index k) {
    const Span from = levels_[depth], to = levels_[depth + 1];
    if (!(from(k, k) > kCollinear)) return false;
    for (Index i = k + 1; i <= last_; ++i) {
      const double slope = from(k, i) / from(k, k);
      for (Index j = i; j <= last_; ++j) to(i, j) = from(i, j) - slope * from(k, j);
    }
    return to(last_, last_) > kCollinear;
  }

  bool could_win(double bic) const { return std::ssize(best_) < most_ || bic < best_.back().bic; }

  void visit(Index depth, Index next, std::uint32_t chosen) {
    if (const double bic = misfit(depth) + double(depth) * penalty_; could_win(bic)) {
      best_.insert(std::ranges::upper_bound(best_, bic, {}, &Subset::bic), {bic, chosen});
      if (std::ssize(best_) > most_) best_.pop_back();
    }
    for (Index k = next; k < last_ && could_win(floor_ + double(depth + 1) * penalty_); ++k) {
      if (enter(depth, k)) visit(depth + 1, k + 1, chosen | 1U << (k - required_));
    }
  }

  std::vector<Index> variables_;  // the required ones, the candidates, the target
  Index required_, last_ = 0;
  double n_, penalty_, floor_ = 0;
  Index most_;
  std::vector<Matrix> levels_;
  std::vector<Subset> best_;
};

}  // namespace

std::vector<Subset> best_subsets(Span correlations, double n, const Equation& equation,
                                 Index most) {
  return Search(equation, n, most).run(correlations);
}

Matrix choose_in_resamples(const Source& pairs, Index constructs, double n,
                           const std::vector<Equation>& equations) {
  Matrix chosen(std::ssize(equations), pairs.cols);
  const Stage stage("searching", pairs.cols);
  parallel_ranges(pairs.cols, 16, 1e4 * double(pairs.cols), [&](Index first, Index size) {
    std::vector<Search> searches;
    for (const Equation& equation : equations) searches.emplace_back(equation, n, 1);
    const Matrix correlations(constructs, constructs);
    for (Index i = first; i < first + size; ++i) {
      for (Index q = 0, pair = 0; q < constructs; ++q) {
        correlations(q, q) = 1;
        for (Index k = 0; k < q; ++k)
          correlations(q, k) = correlations(k, q) = pairs.row(pair++)[i];
      }
      for (Index e = 0; e < chosen.rows; ++e) {
        const auto& best = searches[e].run(correlations);
        chosen(e, i) = best.empty() || std::isnan(pairs.row(0)[i]) ? kNaN : double(best[0].chosen);
      }
      stage.advance(1);
    }
  });
  return chosen;
}

}  // namespace latentfit::path
