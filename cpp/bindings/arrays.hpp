// NumPy arrays in and out, without copies.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/pybind11.h>

#include <optional>

#include "regression/fit.hpp"

namespace latentfit::bindings {

namespace py = pybind11;

// What a one-dimensional array stands for.
enum class Vector { refused, column, row };

// A view of `object` if it is an aligned array, of one or two dimensions, whose element type the
// kernels read. It is valid while the array lives.
std::optional<Source> try_view(py::handle object, Vector vector);
// The same, raising TypeError otherwise.
Source view(py::handle object, Vector vector = Vector::column);

// A copy of any two-dimensional array, such as one that a pickle has mapped into memory.
Matrix matrix_of(py::handle object);

// The elements of a contiguous float64 vector of that size, or null for None.
const double* optional_vector(py::handle object, Index size);

Data data_of(py::handle x, py::handle y, py::handle weights);
// From latentfit._settings.Settings.
Options options_of(const py::tuple& settings);

// A read-only array over memory that `owner` keeps alive.
py::array borrow(Span matrix, py::handle owner);
// An array that takes over the matrix.
py::array adopt(Matrix matrix);
inline py::array copied(Span matrix) { return adopt(copy_of(source(matrix))); }
// A new C-ordered array, one-dimensional if `flat`, and its memory.
std::pair<py::array, Span> new_array(Index rows, Index cols, bool flat);

}  // namespace latentfit::bindings
