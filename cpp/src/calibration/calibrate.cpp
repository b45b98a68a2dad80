#include "calibration/calibrate.hpp"

#include <cmath>
#include <ctime>

#include "calibration/fold_spectra.hpp"
#include "calibration/groups.hpp"
#include "calibration/selection.hpp"
#include "support/distributions.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

// Each fold of the limits costs a fit, so finer schemes give way to this many.
constexpr Index kMostLimitFolds = 20;

Matrix hold_out(const FoldSpectra& spectra, const Source& y, const Options& options,
                std::span<const Fold> folds, Index channels) {
  const Index n = y.rows, m = y.cols;
  Matrix held(kHeldResiduals + m, n);
  spectra.for_each(
      folds, "finding limits", [&](const Fold& fold, const Source& x, const double* weights) {
        const double size = array(weights, n).sum();
        if (size < 2) refuse("a fold leaves fewer than 2 rows to train on");
        Options own = options;
        own.components = std::min({options.components, Index(size) - 1, x.cols});
        const Model model = fit({x, y, weights}, own).model;
        const Projector projector(model);
        const Matrix neighbors = projector.whitened_sample();
        const Matrix tested = copy_of(x, fold.predicted), observed = copy_of(y, fold.predicted);
        const Matrix predicted(tested.rows, m), distances(1, neighbors.cols);
        model.predictor(own.components).apply(source(tested), predicted);
        const XDiagnostics found = diagnose_x(model, source(tested), false);
        for (Index t = 0; t < tested.rows; ++t) {
          if (t % 256 == 255) checkpoint();
          const Index i = fold.predicted[std::size_t(t)];
          const double leverage = found.leverage(0, t);
          array(found.scores, t) *= projector.whitening();
          const double nearest = kernels().nearest(neighbors, found.scores.row(t), distances.data);
          held(kHeldT2, i) = (size - 1) * leverage;
          // A fold may have selected more channels than the final model, or fewer.
          held(kHeldQ, i) = found.distance(0, t) * double(channels) / double(x.cols);
          held(kHeldNeighbor, i) = nearest * (size - 1) / double(n - 1);
          for (Index k = 0; k < m; ++k) {
            held(kHeldResiduals + k, i) =
                (observed(t, k) - predicted(t, k)) / std::sqrt(1 + 1 / size + leverage);
          }
        }
      });
  return held;
}

std::string now_in_utc() {
  const std::time_t now = std::time(nullptr);
  std::tm parts{};
#if defined(_WIN32)
  gmtime_s(&parts, &now);
#else
  gmtime_r(&now, &parts);
#endif
  char text[32];
  return {text, std::strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &parts)};
}

void check(const CalibrationOptions& options) {
  if (!(options.level >= 0.5 && options.level < 1)) {
    refuse("level must be at least 0.5 and below 1, got ", options.level);
  }
  if (!(options.alpha >= 1e-9 && options.alpha <= 0.5)) {
    refuse("alpha must be from 1e-9 to 0.5, got ", options.alpha);
  }
  if (options.components < 0 || options.max_components < 1)
    refuse("a component count must be positive");
}

}  // namespace

Matrix make_check_spectra(const Source& x) {
  const Matrix shares = Matrix::zeros(3, x.rows);
  for (Index i = 0; i < x.rows; ++i) {
    shares(3 * i / x.rows, i) = 1;
    if (x.rows < 6) shares((3 * i / x.rows + 1) % 3, i) = 1;
  }
  for (Index third = 0; third < 3; ++third) array(shares, third) /= array(shares, third).sum();
  Matrix spectra(3, x.cols);
  multiply(source(shares), x, spectra);
  return spectra;
}

Calibrated calibrate(const Source& x, const Source& y, const Axis& axis,
                     std::span<const Index> groups, std::span<const Fold> folds,
                     CalibrationOptions options) {
  check(options);
  const Index n = x.rows, m = y.cols;
  if (y.rows != n || std::ssize(groups) != n)
    refuse("X has ", n, " rows, and y and the groups must too");
  const Index samples = options.samples > 0 ? options.samples
                        : n > 0             ? std::ranges::max(groups) + 1
                                            : 0;
  if (samples < 5) {
    refuse("a calibration needs at least 5 different samples, got ", samples,
           "; rows that share an id or a spectrum count once");
  }
  require_finite(y, "y");
  if (!options.outer_errors.empty() && std::ssize(options.outer_errors) != m)
    refuse("each response needs an outer error");
  const Selector select = make_selector(y, groups, {options.max_components, options.scaling});
  Recipe recipe(axis, options.steps, x, nullptr, select);
  FoldSpectra spectra(x, axis, options.steps, select);
  Matrix learnt = spectra.differ() ? recipe.transform(x) : Matrix();
  Matrix& preprocessed = spectra.differ() ? learnt : spectra.shared;
  const Data data{source(preprocessed), y};

  const auto by_default =
      LabelledFolds::interleaved(groups, folds.empty() ? kDefaultFolds : kMostLimitFolds);
  if (folds.empty()) folds = by_default.folds();
  const Index fewest = check_folds(n, nullptr, folds).fewest_rows;
  const Index room = std::min({fewest - 1, samples - 2, data.x.cols});
  Options engine{std::max({std::min(options.max_components, room), options.components, Index{1}}),
                 options.scaling};
  CrossValidation validation = spectra.validate(y, engine, folds);
  const Errors errors = pooled_errors(source(validation.predictions), y, nullptr);
  const Row weights = equal_shares(errors);
  if (Index k = 0; !(weights.minCoeff(&k) > 0))
    refuse("column ", k, " of y is constant, so there is nothing to calibrate");

  engine.components = options.components > 0 ? options.components
                                             : choose_components(errors, options.rule, weights);
  auto model = std::make_shared<Model>(fit(data, engine).model);
  engine.components = model->components();
  if (engine.components == 0)
    refuse("the preprocessed spectra are constant, or do not covary with y");

  Index predicted = 0;
  for (const Fold& fold : folds) predicted += std::ssize(fold.predicted);
  const bool reusable = predicted == n && std::ssize(folds) <= kMostLimitFolds;
  Matrix held_out =
      hold_out(spectra, y, engine, reusable ? folds : by_default.folds(), data.x.cols);
  Limits limits = find_limits(options.limits, options.alpha, held_out, samples, *model, data.x);
  find_clipping_limits(recipe, x, limits);
  limits.level = options.level;
  limits.t = t_quantile((1 - options.level) / 2, double(samples - 1));

  Matrix responses(kResponseRows, m);
  const Matrix observed = copy_of(y), residuals = diagnose_y(*model, y).residuals;
  for (Index k = 0; k < m; ++k) {
    auto studentized = array(held_out, kHeldResiduals + k);
    const double sd = std::sqrt(studentized.square().mean());
    studentized /= sd;
    // The count was chosen for its low error on these very samples. Raising the sd by its own
    // standard error makes up for that.
    responses(kResidualSd, k) = sd * (1 + 1 / std::sqrt(2 * double(samples)));
    responses(kLowest, k) = array(observed).col(k).minCoeff();
    responses(kHighest, k) = array(observed).col(k).maxCoeff();
    responses(kSlope, k) = 1;
    responses(kBias, k) = 0;
    responses(kSec, k) = std::sqrt(array(residuals).col(k).square().sum() /
                                   double(std::max<Index>(1, n - engine.components - 1)));
    const double own = std::sqrt(errors.squares(engine.components, k) / errors.weight(0, k));
    responses(kRmsecv, k) =
        options.outer_errors.empty() ? own : options.outer_errors[std::size_t(k)];
    if (responses(kRmsecv, k) > own && own > 0)
      responses(kResidualSd, k) *= responses(kRmsecv, k) / own;
  }
  options.metadata["created"] = now_in_utc();
  options.metadata["software"] = "latentfit " LF_VERSION;
  return {std::make_shared<Calibration>(std::move(recipe), std::move(model), limits,
                                        std::move(responses), make_check_spectra(x),
                                        std::move(options.metadata)),
          std::move(validation), std::move(preprocessed), std::move(held_out)};
}

}  // namespace latentfit
