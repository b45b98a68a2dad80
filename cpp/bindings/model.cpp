#include <pybind11/stl.h>

#include "areas.hpp"
#include "arrays.hpp"
#include "long_call.hpp"
#include "regression/fit.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

// None if x is not an array of the right width that can be read in place, which lets the caller
// skip all conversion in the usual case.
py::object apply(const LinearMap& map, py::handle x, bool one_row, bool flat) {
  const auto rows = try_view(x, one_row ? Vector::row : Vector::refused);
  if (!rows || rows->cols != map.center.cols || rows->rows < 1 || (one_row && rows->rows > 1)) {
    return py::none();
  }
  const auto run = [&](Span out) {
    if (!map.apply(*rows, out)) {
      require_finite(*rows, "X");
      throw std::invalid_argument("X is so large that the result overflows");
    }
  };
  if (one_row && flat && map.coefficients.rows == 1) {
    double value = 0;
    run(as_row(&value, 1));
    return py::float_(value);
  }
  auto result = new_array(rows->rows, map.coefficients.rows, flat || one_row);
  if (rows->rows == 1) {
    run(result.second);
  } else {
    long_call(py::none(), [&] { run(result.second); });
  }
  return std::move(result.first);
}

py::tuple fit_model(py::handle x, py::handle y, py::handle weights, const py::tuple& settings,
                    py::handle make_progress) {
  const Data data = data_of(x, y, weights);
  const Options options = options_of(settings);
  std::optional<Fit> result;
  LinearMap predictor;
  long_call(make_progress, [&] {
    result = fit(data, options);
    predictor = result->model.predictor(result->asked);
  });
  const bool complete = result->model.components() == result->asked &&
                        result->model.y[Columns::kDeviation].minCoeff() > 0;
  return py::make_tuple(std::move(result->model), std::move(predictor), result->asked, complete,
                        result->route.name());
}

}  // namespace

void bind_model(py::module_& module) {
  py::class_<LinearMap>(module, "LinearMap")
      .def("apply", &apply, "x"_a, "one_row"_a, "flat"_a)
      .def("coefficients",
           [](py::object self) { return borrow(self.cast<const LinearMap&>().coefficients, self); })
      .def("intercepts", [](const LinearMap& map) {
        auto [result, out] = new_array(1, map.coefficients.rows, true);
        for (Index k = 0; k < out.cols; ++k) out(0, k) = map.intercept(k);
        return result;
      });

  const auto derived = [](Matrix (Model::*method)() const) {
    return [method](const Model& model) { return adopt((model.*method)()); };
  };
  py::class_<Model, std::shared_ptr<Model>>(module, "Model")
      .def(py::init([](const py::dict& arrays, double degrees_of_freedom) {
             Model model;
             model.degrees_of_freedom = degrees_of_freedom;
             model.for_each_matrix(
                 [&](const char* name, Matrix& matrix) { matrix = matrix_of(arrays[name]); });
             model.check();
             return model;
           }),
           "arrays"_a, "degrees_of_freedom"_a)
      .def("arrays",
           [](py::object self) {
             py::dict arrays;
             self.cast<const Model&>().for_each_matrix([&](const char* name, const Matrix& matrix) {
               arrays[name] = borrow(matrix, self);
             });
             return arrays;
           })
      .def_readonly("degrees_of_freedom", &Model::degrees_of_freedom)
      .def_property_readonly("components", &Model::components)
      .def(
          "predictor",
          [](const Model& model, std::size_t count) { return model.predictor(Index(count)); },
          "count"_a)
      .def(
          "scorer",
          [](const Model& model, std::size_t count) { return model.scorer(Index(count)); },
          "count"_a)
      .def("leverage", derived(&Model::leverage))
      .def("vip", derived(&Model::vip))
      .def("selectivity_ratio", derived(&Model::selectivity_ratio))
      .def("x_explained", derived(&Model::x_explained))
      .def("y_explained", derived(&Model::y_explained));

  module.def("fit", &fit_model, "x"_a, "y"_a, "weights"_a, "settings"_a,
             "make_progress"_a = py::none());
}

}  // namespace latentfit::bindings
