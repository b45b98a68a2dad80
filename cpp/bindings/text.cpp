#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <algorithm>

#include "areas.hpp"
#include "long_call.hpp"
#include "text/delimited.hpp"

namespace latentfit::bindings {
namespace {

namespace py = pybind11;

std::vector<Index> positions(const std::vector<Index>& columns, Index width) {
  std::vector<Index> found(std::size_t(width), -1);
  for (std::size_t k = 0; k < columns.size(); ++k) found.at(std::size_t(columns[k])) = Index(k);
  return found;
}

py::list column_of(const std::vector<std::string_view>& cells, std::size_t k, std::size_t columns) {
  py::list column(cells.size() / columns);
  for (std::size_t i = 0; i * columns < cells.size(); ++i) {
    const std::string_view cell = cells[i * columns + k];
    PyObject* text = PyUnicode_DecodeUTF8(cell.data(), std::ssize(cell), "backslashreplace");
    if (!text) throw py::error_already_set();
    column[i] = py::reinterpret_steal<py::object>(text);
  }
  return column;
}

py::object parse_rows(const py::buffer& bytes, char separator, char decimal, Index first,
                      Index after, Index width, const std::vector<Index>& numeric,
                      const std::vector<Index>& others, const py::function& room) {
  const py::buffer_info view = bytes.request();
  if (view.ndim != 1 || view.strides[0] != 1) throw py::type_error("content must be plain bytes");
  const std::string_view content(static_cast<const char*>(view.ptr), std::size_t(view.size));
  if (numeric.empty() || width < 1) throw py::value_error("no columns were selected");
  const text::Format format{separator, decimal, positions(numeric, width), positions(others, width),
                            std::ranges::max(numeric) + 1};
  const text::Lines lines = text::find_lines(content, separator, first, after);
  const Index rows = std::ssize(lines.texts), cols = std::ssize(numeric);
  // Lines too short for their cells must not cause a large allocation.
  if (rows * (format.least - 1) > std::ssize(content)) return py::none();
  using Array = py::array_t<double, py::array::c_style>;
  const py::object given = room(rows);
  if (!Array::check_(given)) throw py::type_error("room must give a C-ordered float64 array");
  auto values = py::reinterpret_borrow<Array>(given);
  if (values.size() != rows * cols) throw py::value_error("room gave an array of the wrong size");
  const Span numbers{values.mutable_data(), rows, cols, cols};
  std::vector<std::string_view> cells(lines.texts.size() * others.size(), "");
  bool regular = false;
  long_call(py::none(), [&] { regular = text::parse_lines(lines.texts, format, numbers, cells); });
  if (!regular) return py::none();
  py::list columns;
  for (std::size_t k = 0; k < others.size(); ++k)
    columns.append(column_of(cells, k, others.size()));
  return py::make_tuple(lines.numbers, values, columns, lines.next);
}

// None unless every cell is a plain number, or is empty.
py::object parse_cells(const py::list& cells, char decimal) {
  py::array_t<double> values(py::ssize_t(cells.size()));
  double* value = values.mutable_data();
  for (const py::handle cell : cells) {
    if (!PyUnicode_Check(cell.ptr()) || !PyUnicode_IS_ASCII(cell.ptr())) return py::none();
    const std::string_view content(static_cast<const char*>(PyUnicode_DATA(cell.ptr())),
                                   std::size_t(PyUnicode_GET_LENGTH(cell.ptr())));
    if (!text::parse_cell(content, decimal, *value++)) return py::none();
  }
  return values;
}

}  // namespace

void bind_text(py::module_& module) {
  module.def_submodule("text").def("parse_rows", &parse_rows).def("parse_cells", &parse_cells);
}

}  // namespace latentfit::bindings
