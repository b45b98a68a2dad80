#include "calibration/search.hpp"

#include "areas.hpp"
#include "folds.hpp"
#include "long_call.hpp"
#include "steps.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

py::tuple run_search(py::handle x, py::handle y, py::handle axis,
                     const std::vector<StepValues>& given, const Indices& groups,
                     const Indices& labels, const py::tuple& settings, int rule,
                     py::handle make_progress) {
  const Data data = data_of(x, y, py::none());
  const Axis input = axis_of(axis, data.x.cols);
  const Options options = options_of(settings);
  const auto units = vector_of(groups), folds = vector_of(labels);
  std::vector<std::vector<StepSpec>> candidates;
  for (const StepValues& steps : given) candidates.push_back(specs_of(steps));
  Search found;
  long_call(make_progress, [&] {
    found = search(data, input, candidates, units, folds, options,
                   rule < 0 ? std::nullopt : std::optional(Rule(rule)));
  });
  return py::make_tuple(adopt(std::move(found.counts)), adopt(std::move(found.scores)),
                        adopt(std::move(found.squares)), adopt(std::move(found.predictions)),
                        adopt(std::move(found.layers)));
}

py::array run_repeats(py::handle x, py::handle y, py::handle axis, const StepValues& given,
                      const Indices& groups, unsigned folds, unsigned repeats, std::uint64_t seed,
                      const py::tuple& settings, py::handle make_progress) {
  const Data data = data_of(x, y, py::none());
  const Axis input = axis_of(axis, data.x.cols);
  const Options options = options_of(settings);
  const auto units = vector_of(groups);
  const auto steps = specs_of(given);
  Matrix press;
  long_call(make_progress, [&] {
    press = repeated_press(data, input, steps, units, folds, repeats, seed, options);
  });
  return adopt(std::move(press));
}

Indices dealt(const Indices& groups, unsigned folds, std::uint64_t seed, unsigned repeat) {
  const auto units = vector_of(groups);
  if (units.empty() || folds < 1 || std::ranges::min(units) < 0 ||
      std::ranges::max(units) >= std::ssize(units)) {
    throw py::value_error("there is nothing to deal");
  }
  return array_of(deal(units, folds, seed, repeat));
}

}  // namespace

void bind_search(py::module_& module) {
  module.def("search", &run_search, "x"_a, "y"_a, "axis"_a, "candidates"_a, "groups"_a, "labels"_a,
             "settings"_a, "rule"_a, "make_progress"_a);
  module.def("repeated_press", &run_repeats, "x"_a, "y"_a, "axis"_a, "steps"_a, "groups"_a,
             "folds"_a, "repeats"_a, "seed"_a, "settings"_a, "make_progress"_a);
  module.def("deal", &dealt, "groups"_a, "folds"_a, "seed"_a, "repeat"_a);
}

}  // namespace latentfit::bindings
