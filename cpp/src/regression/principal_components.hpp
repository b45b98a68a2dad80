// The leading eigenvectors of Z'Z, by Lanczos iteration with full reorthogonalisation:
//
//   beta_j v_(j+1) = Z'Z v_j, projected off v_1 ... v_j        alpha_j = v_j'Z'Z v_j
//
// The eigenvectors of tridiagonal (alpha, beta) combine the v into those of Z'Z. It runs until they
// have converged to rounding, so the result is that of a full decomposition. Each sequence starts
// from Z'Z times a random vector, which keeps weak directions from being drowned by strong ones.
//
// One sequence finds a repeated eigenvalue only once, and designed experiments have those. So
// unless the variance left is too small to hold another copy, a short second sequence probes for
// one.
#pragma once

#include <random>
#include <vector>

#include "regression/components.hpp"

namespace latentfit {

class PrincipalComponents final : public Components {
 public:
  PrincipalComponents(const Problem& problem, Index capacity, RotationError rotation);

  bool start(const Moments* left_out) override;
  void propose(double* u) override;
  void absorb(const double* h, double rounding) override;
  double error(const double* reach) const override;

 private:
  struct Ritz {
    Matrix values, vectors;  // 1 x size; and a row per value
  };

  Index size() const { return std::ssize(alpha_); }
  void seed();
  double orthogonalize(Span vector) const;
  void extend(double alpha, double rounding);
  void decide(bool broke_down, bool exhausted);
  Ritz solve(Index first, bool with_vectors) const;
  bool may_have_converged() const;
  Index count_real(const Ritz& ritz) const;
  void finish();

  Matrix basis_;
  Matrix vectors_;  // the next v, its u, the answer, and the next v from before a probe
  std::vector<double> alpha_, beta_, rounding_;
  Ritz converged_;
  std::minstd_rand random_;
  double trace_ = 0, floor_ = 0;
  Index next_check_ = 0, next_probe_ = 0;
  Index probe_from_ = 0;  // 0 unless probing
  bool seeding_ = false;
};

}  // namespace latentfit
