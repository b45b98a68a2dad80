// The C interface: fitting, cross-validating and calibrating.
#include "calibration/calibrate.hpp"
#include "calibration/groups.hpp"
#include "capi/border.hpp"

using namespace latentfit;
using namespace latentfit::capi;

namespace {

static_assert(int(StepKind::select_intervals) == LF_STEP_SELECT_INTERVALS &&
              int(Rule::f_test) == LF_RULE_F_TEST &&
              int(LimitMethod::moments) == LF_LIMITS_DDMOMENTS && int(Scaling::xy) == LF_SCALE_XY);

Index count_of(size_t count, const char* name, size_t fewest) {
  if (count < fewest || count > 2'000'000'000)
    refuse(name, " must be from ", fewest, " to 2e9, got ", count);
  return Index(count);
}

template <class Enum>
Enum choice_of(int value, Enum last, const char* name) {
  if (value < 0 || value > int(last))
    refuse(name, " must be from 0 to ", int(last), ", got ", value);
  return Enum(value);
}

Data data_of(const lf_data* data) {
  const Index n = count_of(required(data, "data")->rows, "rows", 1);
  const Index p = count_of(data->channels, "channels", 1),
              m = count_of(data->responses, "responses", 1);
  return {row_major(required(data->x, "x"), n, p, p), row_major(required(data->y, "y"), n, m, m)};
}

Options options_of(size_t components, int scale) {
  return {count_of(components, "components", 1), choice_of(scale, Scaling::xy, "scale")};
}

std::vector<Index> ids_of(const lf_data& data) {
  return data.ids ? std::vector<Index>(data.ids, data.ids + data.rows) : std::vector<Index>();
}

CalibrationOptions options_of(const lf_options& given) {
  CalibrationOptions options;
  for (size_t s = 0; s < given.step_count; ++s) {
    const lf_step& step = required(given.steps, "steps")[s];
    const Index count = count_of(step.count, "a step's count", 0);
    const double* first = count > 0 ? required(step.parameters, "a step's parameters") : nullptr;
    options.steps.push_back({StepKind(step.kind), {first, first + count}});
  }
  options.components = count_of(given.n_components, "n_components", 0);
  options.max_components = count_of(given.max_components, "max_components", 1);
  options.rule = choice_of(given.rule, Rule::f_test, "rule");
  options.scaling = choice_of(given.scale, Scaling::xy, "scale");
  options.limits = choice_of(given.limits, LimitMethod::moments, "limits");
  options.level = given.level;
  options.alpha = given.alpha;
  for (auto pair = given.metadata; pair && pair[0]; pair += 2) {
    if (std::string_view(pair[0]) == "record")
      refuse("the metadata key \"record\" is latentfit's own");
    options.metadata[pair[0]] = required(pair[1], "a metadata text");
  }
  return options;
}

}  // namespace

lf_status lf_fit(const lf_data* data, size_t components, int scale, double* coefficients,
                 double* intercepts) {
  return guarded([&] {
    required(coefficients, "coefficients");
    required(intercepts, "intercepts");
    const Fit fitted = fit(data_of(data), options_of(components, scale));
    const LinearMap map = fitted.model.predictor(fitted.asked);
    for (Index k = 0; k < map.coefficients.rows; ++k) {
      coefficients = std::copy_n(map.coefficients.row(k), map.coefficients.cols, coefficients);
      intercepts[k] = map.intercept(k);
    }
  });
}

lf_status lf_cross_validate(const lf_data* data, size_t components, int scale, size_t folds,
                            double* rmsecv, double* predictions) {
  return guarded([&] {
    required(rmsecv, "rmsecv");
    const Data rows = data_of(data);
    const auto groups = link_rows(rows.x, ids_of(*data));
    const auto scheme =
        LabelledFolds::interleaved(groups, folds ? count_of(folds, "folds", 2) : rows.x.rows);
    const Matrix found =
        Validator(rows, options_of(components, scale), scheme.folds()).run().predictions;
    const Errors errors = pooled_errors(source(found), rows.y, nullptr);
    const Index counts = found.rows - 1, m = rows.y.cols;
    array(Span{rmsecv, counts, m, m}) =
        (array(errors.squares.row_range(1, counts)).rowwise() / array(errors.weight, 0)).sqrt();
    if (predictions) std::copy_n(found.row(1), counts * found.cols, predictions);
  });
}

lf_options lf_default_options() {
  const CalibrationOptions defaults;
  return {nullptr,
          0,
          0,
          size_t(defaults.max_components),
          size_t(kDefaultFolds),
          int(defaults.rule),
          int(defaults.scaling),
          int(defaults.limits),
          defaults.level,
          defaults.alpha,
          nullptr};
}

lf_status lf_calibrate(const lf_data* data, const lf_options* options, lf_model** model) {
  return new_model(model, [&] {
    const Data rows = data_of(data);
    const lf_options given = options ? *options : lf_default_options();
    const Axis axis =
        data->axis ? Axis::of({data->axis, data->channels}) : Axis::numbered(rows.x.cols);
    const auto groups = link_rows(rows.x, ids_of(*data));
    const auto scheme = LabelledFolds::interleaved(groups, count_of(given.folds, "folds", 2));
    return calibrate(rows.x, rows.y, axis, groups, scheme.folds(), options_of(given)).calibration;
  });
}
