#include <pybind11/stl.h>

#include "areas.hpp"
#include "arrays.hpp"
#include "folds.hpp"
#include "long_call.hpp"
#include "regression/cross_validate.hpp"
#include "regression/errors.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

py::tuple run_folds(py::handle x, py::handle y, py::handle weights, const py::tuple& settings,
                    const ListArrays& left_out, const ListArrays& predicted,
                    py::handle make_progress) {
  const Data data = data_of(x, y, weights);
  const Options options = options_of(settings);
  const Folds folds(left_out, predicted);
  CrossValidation result;
  long_call(make_progress, [&] { result = Validator(data, options, folds).run(); });
  return py::make_tuple(adopt(std::move(result.predictions)),
                        Indices(std::ssize(result.fold_components), result.fold_components.data()),
                        result.routes);
}

py::tuple errors_of(py::handle predictions, py::handle y, py::handle weights) {
  const Source predicted = view(predictions, Vector::refused), observed = view(y);
  if (!predicted.has_plain_rows() || predicted.rows < 1 || observed.cols < 1 ||
      predicted.cols != observed.rows * observed.cols) {
    throw py::value_error("the predictions do not match y");
  }
  const double* row_weights = optional_vector(weights, observed.rows);
  Errors errors;
  long_call(py::none(), [&] { errors = pooled_errors(predicted, observed, row_weights); });
  return py::make_tuple(adopt(std::move(errors.squares)), adopt(std::move(errors.sums)),
                        adopt(std::move(errors.total_squares)), errors.weight, errors.rows);
}

}  // namespace

void bind_validation(py::module_& module) {
  module.def("cross_validate", &run_folds, "x"_a, "y"_a, "weights"_a, "settings"_a, "left_out"_a,
             "predicted"_a, "make_progress"_a = py::none());
  module.def("pooled_errors", &errors_of, "predictions"_a, "y"_a, "weights"_a);
}

}  // namespace latentfit::bindings
