#include "regression/missing.hpp"

#include <pybind11/stl.h>

#include "areas.hpp"
#include "folds.hpp"
#include "long_call.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

py::tuple fit_model(py::handle x, py::handle y, py::handle weights, const py::tuple& settings,
                    py::handle make_progress) {
  const Data data = data_of(x, y, weights);
  const Options options = options_of(settings);
  IncompleteFit fit;
  long_call(make_progress, [&] { fit = fit_incomplete(data, options); });
  return py::make_tuple(std::move(fit.model), fit.asked, fit.iterations);
}

py::tuple run_folds(py::handle x, py::handle y, py::handle weights, const py::tuple& settings,
                    const ListArrays& left_out, const ListArrays& predicted,
                    py::handle make_progress) {
  const Data data = data_of(x, y, weights);
  const Options options = options_of(settings);
  const Folds folds(left_out, predicted);
  CrossValidation result;
  long_call(make_progress, [&] { result = validate_incomplete(data, options, folds); });
  return py::make_tuple(adopt(std::move(result.predictions)), array_of(result.fold_components),
                        result.routes["unconverged"]);
}

py::array apply(const Model& model, py::handle x, unsigned count, bool scores) {
  const Source rows = view(x, Vector::refused);
  if (rows.rows < 1) throw py::value_error("X has no rows");
  Matrix result;
  long_call(py::none(), [&] {
    result = (scores ? incomplete_scores : predict_incomplete)(model, rows, count);
  });
  return adopt(std::move(result));
}

}  // namespace

void bind_missing(py::module_& module) {
  module.attr("most_iterations") = kMostIterations;
  module.def("fit_incomplete", &fit_model, "x"_a, "y"_a, "weights"_a, "settings"_a,
             "make_progress"_a);
  module.def("validate_incomplete", &run_folds, "x"_a, "y"_a, "weights"_a, "settings"_a,
             "left_out"_a, "predicted"_a, "make_progress"_a);
  module.def("apply_incomplete", &apply, "model"_a, "x"_a, "count"_a, "scores"_a);
}

}  // namespace latentfit::bindings
