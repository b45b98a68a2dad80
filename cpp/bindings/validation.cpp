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
                    py::handle make_progress, bool with_training_squares) {
  const Data data = data_of(x, y, weights);
  const Options options = options_of(settings);
  const Folds folds(left_out, predicted);
  CrossValidation result;
  long_call(make_progress,
            [&] { result = Validator(data, options, folds).run(with_training_squares); });
  return py::make_tuple(adopt(std::move(result.predictions)), array_of(result.fold_components),
                        result.routes, adopt(std::move(result.training_squares)));
}

Errors errors_of(py::handle predictions, py::handle y, py::handle weights, bool may_lack) {
  const Source predicted = view(predictions, Vector::refused), observed = view(y);
  if (!predicted.has_plain_rows() || predicted.rows < 1 || observed.cols < 1 ||
      predicted.cols != observed.rows * observed.cols) {
    throw py::value_error("the predictions do not match y");
  }
  const double* row_weights = optional_vector(weights, observed.rows);
  Errors errors;
  long_call(py::none(),
            [&] { errors = pooled_errors(predicted, observed, row_weights, may_lack); });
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
             "predicted"_a, "make_progress"_a = py::none(), "with_training_squares"_a = false);
  py::class_<Errors>(module, "Errors")
      .def_property_readonly("squares", [](const Errors& e) { return copied(e.squares); })
      .def_property_readonly("total_squares",
                             [](const Errors& e) { return copied(e.total_squares); })
      .def_property_readonly("weight", [](const Errors& e) { return copied(e.weight); })
      .def_readonly("rows", &Errors::rows)
      .def("choose", &choose, "rule"_a, "response"_a)
      .def(py::pickle(
          [](const Errors& e) {
            return py::make_tuple(copied(e.squares), copied(e.sums), copied(e.total_squares),
                                  copied(e.weight), e.rows);
          },
          [](const py::tuple& state) {
            Errors e{matrix_of(state[0]), matrix_of(state[1]), matrix_of(state[2]),
                     matrix_of(state[3]), state[4].cast<Index>()};
            if (e.sums.rows != e.squares.rows || e.sums.cols != e.squares.cols ||
                e.weight.rows != 1 || e.weight.cols != e.squares.cols ||
                e.total_squares.rows != 1 || e.total_squares.cols != e.squares.cols) {
              throw py::value_error("the errors' shapes do not belong together");
            }
            return e;
          }));
  module.def("pooled_errors", &errors_of, "predictions"_a, "y"_a, "weights"_a,
             "may_lack"_a = false);
}

}  // namespace latentfit::bindings
