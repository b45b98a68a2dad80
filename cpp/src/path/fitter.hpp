// From row weights to a Solution: the one step that a fit, each resample and each fold share.
// Its buffers serve call after call.
#pragma once

#include "path/solver.hpp"

namespace latentfit::path {

class Derivation;
class Quantifier;

class Fitter {
  Sample derived_;  // the indicators, if an earlier stage or optimal scaling makes them

 public:
  explicit Fitter(const Problem& problem, bool record_courses = false);
  ~Fitter();

  // `weights` is as for Covariance::compute. A constant indicator gets a weight of zero. Each
  // score's sign makes it correlate positively with the same score of `like`, or, if that is null,
  // makes its loadings sum to a positive number.
  Outcome fit(const double* weights, const Solution* like = nullptr);
  // The same, on the same moments, after `solution.pinned` has changed.
  Outcome solve(const Solution* like);

  // The fit of the stage before, or null.
  Fitter* earlier() const;
  bool has_own_rows() const { return derivation_ || quantifier_; }

  // The scores of a row that Covariance::standardize_row has written.
  void score(const double* row, double* scores) const;

  // Roughly the multiply-adds of one fit.
  static double cost(const Problem& problem);

  Covariance covariance;
  Solution solution;
  Outcome constant;      // the first constant indicator of the latest fit, if there was one
  Outcome inadmissible;  // what was wrong with its consistent estimates, if anything

 private:
  Outcome prepare(const double* weights, const Solution* like);
  void standardize();
  void orient(const Solution* like);
  void orient_components(const Solution* like);

  const Problem& problem_;
  const Blocks& blocks_;
  std::unique_ptr<Solver> solver_;
  std::unique_ptr<Derivation> derivation_;
  std::unique_ptr<Quantifier> quantifier_;
  std::vector<double> signs_;
};

// Calls visit(i) for each i below `count`, in parallel, where each takes about `fits` fits.
// make_visit() is called once for each range of them, and may hold buffers of its own.
template <class MakeVisit>
void for_each_task(const Problem& problem, const char* stage_name, Index count, Index fits,
                   const MakeVisit& make_visit) {
  const double cost = Fitter::cost(problem) * double(fits);
  const Stage stage(stage_name, count);
  const Index step = std::clamp<Index>(std::min(Index(2e8 / cost), count / 16), 1, 64);
  parallel_ranges(count, step, cost * double(count), [&](Index first, Index size) {
    auto visit = make_visit();
    for (Index i = first; i < first + size; ++i) visit(i);
    stage.advance(size);
  });
}

// The same with a Fitter for each range: it calls visit(fitter, i).
template <class MakeVisit>
void for_each_fit(const Problem& problem, const char* stage_name, Index count,
                  const MakeVisit& make_visit) {
  for_each_task(problem, stage_name, count, 1, [&] {
    return [fitter = std::make_unique<Fitter>(problem), visit = make_visit()](Index i) mutable {
      visit(*fitter, i);
    };
  });
}

}  // namespace latentfit::path
