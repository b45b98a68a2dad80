#include <pybind11/stl/filesystem.h>

#include "areas.hpp"
#include "calibration/calibrate.hpp"
#include "calibration/groups.hpp"
#include "calibration/splitting.hpp"
#include "calibration/transfer.hpp"
#include "folds.hpp"
#include "long_call.hpp"
#include "runtime/model_file.hpp"
#include "steps.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;
using Shared = std::shared_ptr<Calibration>;

// None unless x is an array of the right width that can be read in place.
py::object run(const Calibration& calibration, py::handle x, bool assessed, bool flat,
               py::handle make_progress) {
  const auto rows = try_view(x, Vector::row);
  if (!rows || rows->cols != calibration.channels() || rows->rows < 1) return py::none();
  const Index width = assessed ? calibration.assessment_size() : calibration.response_count();
  const auto result = new_array(rows->rows, width, flat);
  const auto work = [&] {
    assessed ? calibration.assess(*rows, result.second) : calibration.predict(*rows, result.second);
  };
  rows->rows == 1 ? work() : long_call(make_progress, work);
  return result.first;
}

py::tuple make_calibration(py::handle x, py::handle y, py::handle axis, const Indices& groups,
                           const std::optional<std::pair<ListArrays, ListArrays>>& lists,
                           const StepValues& steps, const py::dict& given,
                           py::handle make_progress) {
  const Data data = data_of(x, y, py::none());
  const Axis input = axis_of(axis, data.x.cols);
  const auto members = vector_of(groups);
  const auto folds = lists ? std::make_unique<Folds>(lists->first, lists->second) : nullptr;
  const auto number = [&](const char* name) { return given[name].cast<int>(); };
  const CalibrationOptions options{specs_of(steps),
                                   given["components"].cast<Index>(),
                                   given["max_components"].cast<Index>(),
                                   Rule(number("rule")),
                                   Scaling(number("scaling")),
                                   given["level"].cast<double>(),
                                   given["alpha"].cast<double>(),
                                   LimitMethod(number("limits")),
                                   {},
                                   given["samples"].cast<Index>(),
                                   given["outer_errors"].cast<std::vector<double>>()};
  Calibrated made;
  long_call(make_progress, [&] {
    made = calibrate(data.x, data.y, input, members, folds ? *folds : std::span<const Fold>(),
                     options);
  });
  return py::make_tuple(made.calibration, adopt(std::move(made.validation.predictions)),
                        array_of(made.validation.fold_components),
                        adopt(std::move(made.preprocessed)), adopt(std::move(made.held_out)));
}

Shared transfer(const Calibration& calibration, py::handle axis, const StepValues& steps,
                py::handle secondary, py::handle primary, py::handle held_out) {
  const Standards standards{view(secondary), view(primary), view(held_out)};
  return Shared(new Calibration(transferred(calibration, axis_of(axis, standards.secondary.cols),
                                            specs_of(steps), standards)));
}

// The probabilities, and each row's distance from its likeliest class over that one's limit.
py::tuple classify(py::handle table, py::handle indicators) {
  const Discriminant classes(view(table));
  Matrix values = copy_of(view(indicators)), distances(1, values.rows);
  if (values.cols != classes.count()) throw py::value_error("each class needs an indicator");
  const Matrix spare(1, values.cols);
  for (Index i = 0; i < values.rows; ++i)
    distances(0, i) = classes.apply(values.row(i), spare.data);
  return py::make_tuple(adopt(std::move(values)), adopt(std::move(distances)));
}

// Texts go as bytes, since a file from elsewhere need not hold valid UTF-8.
py::dict metadata_of(const Calibration& calibration) {
  py::dict texts;
  for (const auto& [key, text] : calibration.metadata) texts[py::bytes(key)] = py::bytes(text);
  return texts;
}

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(thrown);
  } catch (const std::filesystem::filesystem_error& error) {
    const auto code = error.code().default_error_condition();
    py::set_error(PyExc_OSError,
                  py::make_tuple(code.value(), code.message(), py::str(py::cast(error.path1()))));
  }
}

void bind_class(py::module_& module) {
  py::class_<Calibration, Shared>(module, "Calibration")
      .def("run", &run, "x"_a, "assessed"_a, "flat"_a, "make_progress"_a)
      .def_readonly("recipe", &Calibration::recipe)
      .def_readonly("predictor", &Calibration::predictor)
      .def_property_readonly(
          "model", [](const Calibration& c) { return std::const_pointer_cast<Model>(c.model); })
      .def_property_readonly("responses", [](const Calibration& c) { return copied(c.responses); })
      .def_property_readonly("check_spectra",
                             [](const Calibration& c) { return copied(c.check_spectra); })
      .def_property_readonly("metadata", &metadata_of)
      .def_property_readonly("limits",
                             [](const Calibration& c) {
                               const Limits& l = c.limits;
                               return py::make_tuple(l.t2, l.q, l.neighbor, l.alpha, l.level);
                             })
      .def(
          "corrected",
          [](const Calibration& c, py::array slope, py::array bias, Metadata metadata) {
            const Index m = c.response_count();
            return Shared(new Calibration(c.corrected(
                optional_vector(slope, m), optional_vector(bias, m), std::move(metadata))));
          },
          "slope"_a, "bias"_a, "metadata"_a)
      .def_property_readonly("classes", [](const Calibration& c) { return c.classes.count(); })
      .def(
          "classifying",
          [](const Calibration& c, py::handle table) {
            return Shared(new Calibration(c.classifying(Discriminant(view(table)))));
          },
          "table"_a)
      .def("transferred", &transfer, "axis"_a, "steps"_a, "secondary"_a, "primary"_a, "held_out"_a)
      .def("to_bytes", [](const Calibration& c) { return py::bytes(to_bytes(c)); })
      .def("save", &save_model, "path"_a);
}

}  // namespace

void bind_calibration(py::module_& module) {
  py::register_local_exception_translator(&translate);
  bind_class(module);
  module.def("calibrate", &make_calibration, "x"_a, "y"_a, "axis"_a, "groups"_a, "folds"_a,
             "steps"_a, "options"_a, "make_progress"_a);
  module.def("classify", &classify, "table"_a, "indicators"_a);
  module.def("load", &load_model, "path"_a);
  module.def(
      "from_bytes", [](const py::bytes& bytes) { return from_bytes(std::string_view(bytes)); },
      "data"_a);
  module.def(
      "link_rows",
      [](py::handle x, const Indices& ids) {
        const Source rows = view(x, Vector::refused);
        const auto given = vector_of(ids);
        if (rows.rows < 1 || std::ssize(given) % rows.rows != 0)
          throw py::value_error("one id per row is needed");
        std::vector<Index> groups;
        long_call(py::none(), [&] { groups = link_rows(rows, given); });
        return array_of(groups);
      },
      "x"_a, "ids"_a);
  module.def(
      "spanning_sets",
      [](py::handle x, const std::vector<Index>& sizes, py::handle make_progress) {
        const Source rows = view(x, Vector::refused);
        if (sizes.empty() || rows.cols < 1) throw py::value_error("there is nothing to choose");
        std::vector<std::vector<Index>> sets;
        long_call(make_progress, [&] { sets = spanning_sets(rows, sizes); });
        return sets;
      },
      "x"_a, "sizes"_a, "make_progress"_a);
}

}  // namespace latentfit::bindings
