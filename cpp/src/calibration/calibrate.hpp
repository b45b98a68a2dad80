// From spectra and reference values to a Calibration: preprocess, cross-validate, choose the number
// of components, fit, and freeze the limits.
#pragma once

#include "calibration/groups.hpp"
#include "calibration/limits.hpp"
#include "regression/cross_validate.hpp"
#include "regression/errors.hpp"

namespace latentfit {

struct CalibrationOptions {
  std::vector<StepSpec> steps;
  Index components = 0;       // 0 to choose by `rule`
  Index max_components = 20;  // tried, as far as the data allows
  Rule rule = Rule::one_standard_error;
  Scaling scaling = Scaling::none;
  double level = 0.95, alpha = 0.02;
  LimitMethod limits = LimitMethod::cross_validated;
  Metadata metadata;
  Index samples = 0;  // independent ones, if the groups are batches of them
  // If the steps won a search: its RMSE per response. That is reported, and widens the intervals.
  std::vector<double> outer_errors = {};
};

struct Calibrated {
  std::shared_ptr<Calibration> calibration;
  CrossValidation validation;
  Matrix preprocessed;
  Matrix held_out;  // rows by HeldOutRow
};

// Means of thirds of the set, so that a model file holds no sample's own spectrum.
Matrix make_check_spectra(const Source& x);

// `groups` numbers from 0 the rows that stay together. Without `folds`, the groups are dealt into
// kDefaultFolds. Steps that learn do so anew in each fold; those before them run once.
Calibrated calibrate(const Source& x, const Source& y, const Axis& axis,
                     std::span<const Index> groups, std::span<const Fold> folds,
                     CalibrationOptions options);

}  // namespace latentfit
