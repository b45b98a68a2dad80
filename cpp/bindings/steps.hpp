// Axes and preprocessing steps, from Python values.
#pragma once

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "preprocess/recipe.hpp"

namespace latentfit::bindings {

using StepValues =
    std::vector<std::pair<int, py::array_t<double, py::array::c_style | py::array::forcecast>>>;

inline std::vector<StepSpec> specs_of(const StepValues& steps) {
  std::vector<StepSpec> specs;
  for (const auto& [kind, parameters] : steps)
    specs.push_back({StepKind(kind), {parameters.data(), parameters.data() + parameters.size()}});
  return specs;
}

// `values` is None, or a contiguous float64 vector.
inline Axis axis_of(py::handle values, Index channels) {
  const double* given = optional_vector(values, channels);
  return given ? Axis::of({given, std::size_t(channels)}) : Axis::numbered(channels);
}

}  // namespace latentfit::bindings
