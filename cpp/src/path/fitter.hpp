// From row weights to a Solution: the one step that a fit, each resample and each fold share.
// Its buffers serve call after call.
#pragma once

#include "path/solver.hpp"

namespace latentfit::path {

class Fitter {
 public:
  explicit Fitter(const Problem& problem, bool record_courses = false);

  // `weights` is as for Covariance::compute. A constant indicator gets a weight of zero. Each
  // score's sign makes it correlate positively with the same score of `like`, or, if that is null,
  // makes its loadings sum to a positive number.
  Outcome fit(const double* weights, const Solution* like = nullptr);

  // The scores of a row that Covariance::standardize_row has written.
  void score(const double* row, double* scores) const;

  // Roughly the multiply-adds of one fit.
  static double cost(const Problem& problem);

  Covariance covariance;
  Solution solution;
  Outcome constant;  // the first constant indicator of the latest fit, if there was one

 private:
  void standardize();
  void orient(const Solution* like);
  void orient_components(const Solution* like);

  const Problem& problem_;
  const Blocks& blocks_;
  std::unique_ptr<Solver> solver_;
  std::vector<double> signs_;
};

// Calls visit(fitter, i) for each i below `count`, in parallel. make_visit() is called once for
// each Fitter, and may hold buffers of its own.
template <class MakeVisit>
void for_each_fit(const Problem& problem, const char* stage_name, Index count,
                  const MakeVisit& make_visit) {
  const double cost = Fitter::cost(problem);
  const Stage stage(stage_name, count);
  const Index step = std::clamp<Index>(std::min(Index(2e8 / cost), count / 16), 1, 64);
  parallel_ranges(count, step, cost * double(count), [&](Index first, Index size) {
    Fitter fitter(problem);
    auto visit = make_visit();
    for (Index i = first; i < first + size; ++i) visit(fitter, i);
    stage.advance(size);
  });
}

}  // namespace latentfit::path
