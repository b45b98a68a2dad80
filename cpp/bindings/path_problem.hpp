// What the bindings of path models share: a Task's way in, and a fit's way out.
#pragma once

#include <pybind11/stl.h>

#include "arrays.hpp"
#include "long_call.hpp"
#include "path/resample.hpp"

// Inside this namespace, the path engine's names hide the regression engine's.
namespace latentfit::path {

namespace py = pybind11;
using bindings::adopt, bindings::long_call, bindings::Vector, bindings::view;
using Kept = std::vector<std::size_t>;

// The enumerator whose position in `names` the text has.
template <class Enum>
Enum named(py::handle text, std::initializer_list<std::string_view> names) {
  const auto name = text.cast<std::string>();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw py::value_error("unknown option '" + name + "'");
  return Enum(found - names.begin());
}

// `task` is a latentfit.path._task.Task. Its data is copied.
Problem problem_of(py::handle task);
Measures measures_of(const Kept& kept);
// A view of an array that must have rows of contiguous float64 values.
Source plain_rows(py::handle array);

py::array vector_of(const std::vector<double>& values);
py::tuple tuple_of(Outcome outcome);
py::dict failures_of(const std::vector<Outcome>& outcomes);
py::tuple tuple_of(Replicates replicates);

// Assesses a fit that ended with `outcome`, and its earlier stages. It has "values" only if that
// was possible. The Fitter is spent.
py::dict result_of(const Problem& problem, Fitter& fitter, Outcome outcome);
// The indicators that a Fitter has made, in their own units.
py::array rows_of(const Fitter& fitter);

// Groups, classes, sparsity and the search for a structure.
void bind_studies(py::module_& module);

}  // namespace latentfit::path
