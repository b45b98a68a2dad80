#include "runtime/calibration.hpp"

#include <cmath>

#include "support/refuse.hpp"

namespace latentfit {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

LinearMap corrected_predictor(const Recipe& recipe, const Model& model, const Matrix& responses) {
  model.check();
  if (model.components() < 1 || model.scores.cols < 2 || model.row_weights.rows > 0 ||
      model.x.size() != recipe.output().size() || responses.rows != kResponseRows ||
      responses.cols != model.y.size()) {
    refuse("the preprocessing, the model and the responses do not belong together");
  }
  LinearMap map = model.predictor(model.components());
  for (Index k = 0; k < responses.cols; ++k) {
    array(map.coefficients, k) *= responses(kSlope, k);
    map.offset(0, k) = responses(kSlope, k) * map.offset(0, k) + responses(kBias, k);
  }
  return map;
}

}  // namespace

Calibration::Calibration(Recipe recipe_, std::shared_ptr<const Model> model_, Limits limits_,
                         Matrix responses_, Matrix check_spectra_, Metadata metadata_,
                         Discriminant classes_)
    : recipe(std::move(recipe_)),
      model(std::move(model_)),
      limits(limits_),
      responses(std::move(responses_)),
      check_spectra(std::move(check_spectra_)),
      metadata(std::move(metadata_)),
      classes(std::move(classes_)),
      predictor(corrected_predictor(recipe, *model, responses)),
      projector_(*model),
      whitened_scores_(projector_.whitened_sample()) {
  if (classes.count() > 0 && classes.count() != response_count())
    refuse("the classes are not the model's responses");
}

Calibration Calibration::classifying(Discriminant by) const {
  return {
      recipe,   model,        limits, copy_of(source(responses)), copy_of(source(check_spectra)),
      metadata, std::move(by)};
}

Calibration Calibration::corrected(const double* slope, const double* bias, Metadata other) const {
  const auto by = array(slope, response_count()), plus = array(bias, response_count());
  if (!(by > 0).all() || !by.allFinite() || !plus.allFinite()) {
    refuse("a correction needs a positive slope and a finite bias");
  }
  Matrix table = copy_of(source(responses));
  array(table, kSlope) *= by;
  array(table, kBias) = by * array(table, kBias) + plus;
  return {recipe,           model,  limits, std::move(table), copy_of(source(check_spectra)),
          std::move(other), classes};
}

Workspace Calibration::make_workspace() const {
  return {recipe.make_scratch(),
          Matrix(2, std::max({model->components(), whitened_scores_.cols, response_count()}))};
}

bool Calibration::predict_from(const double* preprocessed, double* values) const {
  const Index size = model->x.size();
  if (predictor.apply_one(row_major(preprocessed, 1, size, size), values)) return true;
  std::fill_n(values, response_count(), kNaN);
  return false;
}

bool Calibration::predict(const Source& x, Workspace& workspace, double* values) const {
  const bool in_place = recipe.specs().empty() && x.has_plain_rows();
  if (!predict_from(in_place ? x.row(0) : recipe.apply(x, workspace.scratch), values)) return false;
  return classes.count() == 0 || !std::isnan(classes.apply(values, workspace.vectors.row(1)));
}

unsigned Calibration::judge_values(double leverage, Workspace& workspace, double* values) const {
  const Index m = response_count();
  if (classes.count() > 0) {
    std::fill_n(values + m, 2 * m, kNaN);
    return classes.apply(values, workspace.vectors.row(1)) <= 1 ? 0 : unsigned{kNoClass};
  }
  unsigned reasons = 0;
  const double reach = limits.t * std::sqrt(1 + 1 / double(model->scores.cols) + leverage);
  for (Index k = 0; k < m; ++k) {
    const double half = reach * responses(kResidualSd, k) * responses(kSlope, k);
    values[m + k] = values[k] - half;
    values[2 * m + k] = values[k] + half;
    if (values[k] < responses(kLowest, k) || values[k] > responses(kHighest, k))
      reasons = kOutOfRange;
  }
  return reasons;
}

void Calibration::assess(const Source& x, Workspace& workspace, double* out) const {
  double* values = out + kValues;
  const Span scores = as_row(workspace.vectors.data, model->components());
  Screening screening;
  double* spectrum = recipe.apply(x, workspace.scratch, &screening);
  const Plateaus clipping = screening.clipping;
  const bool clipped = double(clipping.top) > limits.top ||
                       double(clipping.bottom) > limits.bottom ||
                       kernels().extent(spectrum, model->x.size()) < limits.flat;
  unsigned reasons = clipped ? unsigned{kClipped} : 0;
  const bool predicted = predict_from(spectrum, values);
  projector_.apply(as_row(spectrum, model->x.size()), scores, out + kLeverage, out + kQ);
  if (predicted && std::isfinite(out[kQ] + out[kLeverage])) {
    const double n = double(model->scores.cols);
    out[kT2] = (n - 1) * out[kLeverage];
    array(scores, 0) *= projector_.whitening();
    out[kNeighbor] = kernels().nearest(whitened_scores_, scores.data, workspace.vectors.row(1));
    const double t2 = out[kT2] / limits.t2, q = out[kQ] / limits.q;
    if (t2 > 1 || (limits.combined && t2 + q > 1 && t2 >= q)) reasons |= kHighT2;
    if (q > 1 || screening.misfit > 1 || (limits.combined && t2 + q > 1 && q > t2))
      reasons |= kHighQ;
    if (out[kNeighbor] > limits.neighbor) reasons |= kInGap;
    reasons |= judge_values(out[kLeverage], workspace, values);
  } else {
    reasons |= kInvalid;
    std::fill_n(out, assessment_size(), kNaN);
  }
  out[kReasons] = reasons;
  out[kVerdict] = int(verdict_of(reasons));
}

void Calibration::require_channels(Index count) const {
  if (count != channels())
    refuse("the spectra have ", count, " channels, but the model has ", channels());
}

void Calibration::predict(const Source& x, Span values) const {
  require_channels(x.cols);
  for_each_row(x, double(channels() * (8 + 16 * std::ssize(recipe.specs()))), [&] {
    return [&, workspace = make_workspace()](Index i, const Source& row) mutable {
      predict(row, workspace, values.row(i));
    };
  });
}

void Calibration::assess(const Source& x, Span assessments) const {
  require_channels(x.cols);
  for_each_row(x, double((channels() + whitened_scores_.cols) * (64 + 8 * model->components())),
               [&] {
                 return [&, workspace = make_workspace()](Index i, const Source& row) mutable {
                   assess(row, workspace, assessments.row(i));
                 };
               });
}

}  // namespace latentfit
