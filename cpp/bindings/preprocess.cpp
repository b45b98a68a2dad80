#include "areas.hpp"
#include "calibration/selection.hpp"
#include "calibration/transfer.hpp"
#include "folds.hpp"
#include "long_call.hpp"
#include "steps.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

py::object values_of(const Axis& axis) {
  if (!axis.is_given) return py::none();
  return py::array_t<double>(axis.size(), axis.values.data());
}

Recipe make_recipe(py::handle axis, Index channels, const StepValues& steps, py::handle x) {
  const Axis input = axis_of(axis, channels);
  const Source rows = x.is_none() ? Source{} : view(x, Vector::refused);
  std::optional<Recipe> recipe;
  auto specs = specs_of(steps);
  long_call(py::none(), [&] { recipe.emplace(input, std::move(specs), rows); });
  return std::move(*recipe);
}

// The step that a selecting one becomes.
std::vector<double> select(const StepValues& step, py::handle x, py::handle y,
                           const Indices& groups, const py::tuple& settings) {
  const Data data = data_of(x, y, py::none());
  const Options options = options_of(settings);
  const auto units = vector_of(groups);
  const StepSpec spec = specs_of(step).at(0);
  std::vector<double> kept;
  long_call(py::none(), [&] {
    const Problem checked(data, options.scaling);
    kept = make_selector(data.y, units, options)(spec, data.x, nullptr).parameters;
  });
  return kept;
}

std::vector<double> piecewise(py::handle secondary, py::handle primary, py::handle axis, Index half,
                              Index components) {
  const Source from = view(secondary), to = view(primary);
  const Axis channels = axis_of(axis, from.cols);
  std::vector<double> parameters;
  long_call(py::none(),
            [&] { parameters = learn_piecewise(from, to, channels, half, components).parameters; });
  return parameters;
}

py::array transform(const Recipe& recipe, py::handle x, bool strict) {
  const Source rows = view(x, Vector::refused);
  const auto result = new_array(rows.rows, recipe.output().size(), false);
  long_call(py::none(), [&] {
    const Index bad = recipe.transform(rows, result.second);
    if (strict && bad >= 0) recipe.refuse_row(rows, bad);
  });
  return result.first;
}

void require_steps(const Recipe& recipe, std::size_t count) {
  if (count > recipe.specs().size()) throw py::index_error("there is no such step");
}

}  // namespace

void bind_preprocess(py::module_& module) {
  module.def("select_channels", &select, "step"_a, "x"_a, "y"_a, "groups"_a, "settings"_a);
  module.def("learn_piecewise", &piecewise, "secondary"_a, "primary"_a, "axis"_a, "half"_a,
             "components"_a);
  py::class_<Recipe>(module, "Recipe")
      .def(py::init(&make_recipe), "axis"_a, "channels"_a, "steps"_a, "x"_a = py::none())
      .def_property_readonly("axis", [](const Recipe& recipe) { return values_of(recipe.input()); })
      .def_property_readonly("output_axis",
                             [](const Recipe& recipe) { return values_of(recipe.output()); })
      .def_property_readonly("output_positions",
                             [](const Recipe& recipe) { return recipe.output().values; })
      .def_property_readonly("channels", [](const Recipe& recipe) { return recipe.input().size(); })
      .def_property_readonly("output_channels",
                             [](const Recipe& recipe) { return recipe.output().size(); })
      .def_property_readonly("steps",
                             [](const Recipe& recipe) {
                               std::vector<std::pair<int, std::vector<double>>> steps;
                               for (const StepSpec& spec : recipe.specs())
                                 steps.emplace_back(int(spec.kind), spec.parameters);
                               return steps;
                             })
      .def("transform", &transform, "x"_a, "strict"_a)
      .def(
          "is_reversed",
          [](const Recipe& recipe, py::handle axis) {
            const Index size = py::len(axis);
            return recipe.input().is_reverse_of({optional_vector(axis, size), std::size_t(size)});
          },
          "axis"_a)
      .def(
          "part",
          [](const Recipe& recipe, std::size_t first, std::size_t last) {
            require_steps(recipe, last);
            if (first > last) throw py::index_error("the steps are out of order");
            const auto& specs = recipe.specs();
            return Recipe(first ? recipe.step(first - 1).axis : recipe.input(),
                          {specs.begin() + first, specs.begin() + last});
          },
          "first"_a, "last"_a)
      .def(
          "vectors",
          [](const Recipe& recipe, unsigned step) {
            require_steps(recipe, std::size_t{step} + 1);
            return copied(recipe.step(step).vectors());
          },
          "step"_a);
}

}  // namespace latentfit::bindings
