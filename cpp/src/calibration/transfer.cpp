#include "calibration/transfer.hpp"

#include <cmath>

#include "calibration/calibrate.hpp"
#include "support/refuse.hpp"

namespace latentfit {

StepSpec learn_piecewise(const Source& secondary, const Source& primary, const Axis& axis,
                         Index half, Index components) {
  const Index p = axis.size(), n = primary.rows;
  if (secondary.rows != n || secondary.cols != p || primary.cols != p || n < 2) {
    refuse("the standards must be at least 2, and of the same shape on both instruments");
  }
  if (half < 0 || half >= p || components < 1)
    refuse("half_window must be below the ", p, " channels, and n_components at least 1");
  require_finite(secondary, "X");
  require_finite(primary, "y");
  StepSpec spec{StepKind::banded, std::vector<double>(std::size_t(1 + (2 * half + 2) * p))};
  spec.parameters[0] = double(half);
  const Span rows{spec.parameters.data() + 1, 2 * half + 2, p, p};
  for (const Segment segment : axis.segments) {
    parallel_ranges(segment.size, 16, 1e5 * double(segment.size), [&](Index begin, Index count) {
      for (Index j = segment.first + begin; j < segment.first + begin + count; ++j) {
        const Index first = std::max(segment.first, j - half);
        const Index width = std::min(segment.first + segment.size, j + half + 1) - first;
        const Options options{std::min({components, width, n - 1}), Scaling::none};
        const LinearMap map =
            fit({secondary.col_range(first, width), primary.col_range(j, 1)}, options)
                .model.predictor(options.components);
        rows(0, j) = map.intercept(0);
        for (Index i = 0; i < width; ++i)
          rows(1 + half + first + i - j, j) = map.coefficients(0, i);
      }
    });
  }
  return spec;
}

Calibration transferred(const Calibration& calibration, const Axis& axis,
                        std::vector<StepSpec> steps, const Standards& standards) {
  const Index n = standards.primary.rows, m = calibration.response_count();
  if (n < 3 || standards.secondary.rows != n || standards.held_out.rows != n ||
      standards.secondary.cols != axis.size()) {
    refuse("a transfer needs at least 3 standards, each measured on both instruments");
  }
  const Matrix after(n, calibration.assessment_size()), wanted(n, after.cols);
  calibration.assess(standards.held_out, after);
  calibration.assess(standards.primary, wanted);
  for (Index i = 0; i < n; ++i) {
    if (std::isnan(after(i, kQ) + wanted(i, kQ)))
      refuse("the model cannot compute the standard at row ", i);
  }
  steps.insert(steps.end(), calibration.recipe.specs().begin(), calibration.recipe.specs().end());
  Recipe recipe(axis, std::move(steps));

  Limits limits = calibration.limits;
  const auto raise = [&](double& limit, Index column) {
    // What the primary instrument would flag too is no fault of the transfer.
    const Row own = array(wanted).col(column).transpose(),
              seen = array(after).col(column).transpose();
    const Row ordinary = seen * (limit / own.max(limit));
    limit = std::max(limit, prediction_limit(ordinary, limits.alpha / 3, double(n)));
  };
  raise(limits.t2, kT2);
  raise(limits.q, kQ);
  raise(limits.neighbor, kNeighbor);
  find_clipping_limits(recipe, standards.secondary, limits);

  Matrix responses = copy_of(source(calibration.responses));
  for (Index k = 0; k < m && calibration.classes.count() == 0; ++k) {
    const auto errors = array(after).col(kValues + k) - array(wanted).col(kValues + k);
    const double error = std::sqrt(errors.square().mean()) / responses(kSlope, k);
    responses(kRmsecv, k) = std::hypot(responses(kRmsecv, k), error);
    // The standards are few, so their error is raised by its own standard error.
    responses(kResidualSd, k) =
        std::hypot(responses(kResidualSd, k), error * (1 + 1 / std::sqrt(2 * double(n))));
  }
  return {std::move(recipe),
          calibration.model,
          limits,
          std::move(responses),
          make_check_spectra(standards.secondary),
          calibration.metadata,
          calibration.classes};
}

}  // namespace latentfit
