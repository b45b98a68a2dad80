// PLS over the observed cells of X and Y, where NaN is a missing value: NIPALS proper.
//
// With E and F the centred and scaled data, deflated so far, and every sum over observed cells:
//
//   w_j = sum_i e_ij u_i / sum_i u_i^2, then |w| = 1      t_i = sum_j e_ij w_j / sum_j w_j^2
//   q_k = sum_i f_ik t_i / sum_i t_i^2                    u_i = sum_k f_ik q_k / sum_k q_k^2
//
// until t settles; then p_j = sum_i e_ij t_i / sum_i t_i^2, E -= t p' and F -= t q'.
#pragma once

#include "regression/cross_validate.hpp"

namespace latentfit {

inline constexpr Index kMostIterations = 1000;

struct IncompleteFit {
  Model model;
  Index asked;
  std::vector<Index> iterations;  // per component; kMostIterations if it did not converge
};

IncompleteFit fit_incomplete(const Data& data, const Options& options);

// n x count scores, or n x m predictions, from each row's observed cells.
Matrix incomplete_scores(const Model& model, const Source& x, Index count);
Matrix predict_incomplete(const Model& model, const Source& x, Index count);

// Folds with a component that did not converge are counted as the route "unconverged".
CrossValidation validate_incomplete(const Data& data, const Options& options,
                                    std::span<const Fold> folds);

}  // namespace latentfit
