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

Errors errors_of(py::handle predictions, py::handle y, py::handle weights) {
  const Source predicted = view(predictions, Vector::refused), observed = view(y);
  if (!predicted.has_plain_rows() || predicted.rows < 1 || observed.cols < 1 ||
      predicted.cols != observed.rows * observed.cols) {
    throw py::value_error("the predictions do not match y");
  }
  const double* row_weights = optional_vector(weights, observed.rows);
  Errors errors;
  long_call(py::none(), [&] { errors = pooled_errors(predicted, observed, row_weights); });
  return errors;
}

// `response` is a number, or negative for all of them.
Index choose(const Errors& errors, unsigned rule, Index response) {
  if (errors.squares.rows < 2 || rule > unsigned(Rule::f_test) || response >= errors.squares.cols) {
    throw py::value_error("there is no such count, rule or response");
  }
  const Row one = Row::LinSpaced(errors.squares.cols, 0, double(errors.squares.cols - 1))
                      .cwiseEqual(double(response))
                      .cast<double>();
  return choose_components(errors, Rule(rule), response < 0 ? equal_shares(errors) : one);
}

}  // namespace

void bind_validation(py::module_& module) {
  module.def("cross_validate", &run_folds, "x"_a, "y"_a, "weights"_a, "settings"_a, "left_out"_a,
             "predicted"_a, "make_progress"_a = py::none());
  py::class_<Errors>(module, "Errors")
      .def_property_readonly(
          "squares", [](const Errors& errors) { return adopt(copy_of(source(errors.squares))); })
      .def_property_readonly(
          "total_squares",
          [](const Errors& errors) { return adopt(copy_of(source(errors.total_squares))); })
      .def_readonly("weight", &Errors::weight)
      .def_readonly("rows", &Errors::rows)
      .def("choose", &choose, "rule"_a, "response"_a)
      .def(py::pickle(
          [](const Errors& e) {
            const auto copy = [](const Matrix& matrix) { return adopt(copy_of(source(matrix))); };
            return py::make_tuple(copy(e.squares), copy(e.sums), copy(e.total_squares), e.weight,
                                  e.rows);
          },
          [](const py::tuple& state) {
            Errors e{copy_of(view(state[0])), copy_of(view(state[1])), copy_of(view(state[2])),
                     state[3].cast<double>(), state[4].cast<Index>()};
            if (e.sums.rows != e.squares.rows || e.sums.cols != e.squares.cols ||
                e.total_squares.rows != 1 || e.total_squares.cols != e.squares.cols) {
              throw py::value_error("the errors' shapes do not belong together");
            }
            return e;
          }));
  module.def("pooled_errors", &errors_of, "predictions"_a, "y"_a, "weights"_a);
}

}  // namespace latentfit::bindings
