#include "arrays.hpp"

#include <bit>
#include <cstdint>

namespace latentfit::bindings {
namespace {

constexpr Index kDouble = sizeof(double);

std::optional<Element> element_of(const py::dtype& type) {
  if (type.byteorder() == (std::endian::native == std::endian::little ? '>' : '<'))
    return std::nullopt;
  switch (type.kind() * 100 + type.itemsize()) {
    case 'f' * 100 + 8: return Element::f64;
    case 'f' * 100 + 4: return Element::f32;
    case 'i' * 100 + 8: return Element::i64;
    case 'i' * 100 + 4: return Element::i32;
    case 'i' * 100 + 2: return Element::i16;
    case 'u' * 100 + 2: return Element::u16;
    case 'u' * 100 + 1: return Element::u8;
    default: return std::nullopt;
  }
}

py::array over(Span matrix, py::handle owner) {
  static const double nothing = 0;
  return py::array_t<double>({matrix.rows, matrix.cols}, {matrix.stride * kDouble, kDouble},
                             matrix.data ? matrix.data : &nothing, owner);
}

template <class Memory>
py::object owner_of(Memory memory) {
  auto owned = std::make_unique<Memory>(std::move(memory));
  py::object owner =
      py::capsule(owned.get(), [](void* held) { delete static_cast<Memory*>(held); });
  owned.release();
  return owner;
}

}  // namespace

std::optional<Source> try_view(py::handle object, Vector vector) {
  // Subclasses, such as masked arrays, may mean something other than their memory.
  static const auto* const plain = Py_TYPE(py::array().ptr());
  if (Py_TYPE(object.ptr()) != plain) return std::nullopt;
  const auto array = py::reinterpret_borrow<py::array>(object);
  const auto element = element_of(array.dtype());
  const bool flat = array.ndim() == 1 && vector != Vector::refused;
  if (!element || !(flat || array.ndim() == 2)) return std::nullopt;

  const Index item = array.itemsize();
  Source z{static_cast<const char*>(array.data()),
           *element,
           array.shape()[0],
           flat ? 1 : array.shape()[1],
           array.strides()[0],
           flat ? 0 : array.strides()[1]};
  if (flat && vector == Vector::row) z = z.transposed();
  // NumPy's stride along an axis of length 1 is arbitrary.
  if (z.cols == 1) z.col_bytes = item;
  if (z.rows == 1) z.row_bytes = z.cols * item;
  const auto address = Index(reinterpret_cast<std::uintptr_t>(z.data));
  if (((address | z.row_bytes | z.col_bytes) & (item - 1)) != 0) return std::nullopt;
  return z;
}

Source view(py::handle object, Vector vector) {
  if (const auto z = try_view(object, vector)) return *z;
  throw py::type_error("expected an aligned numeric array of one or two dimensions");
}

Matrix matrix_of(py::handle object) {
  // A pickle's buffers need not be aligned, and NumPy's copy is.
  const py::array_t<double> values(py::reinterpret_borrow<py::object>(object));
  return copy_of(view(values.attr("copy")(), Vector::refused));
}

const double* optional_vector(py::handle object, Index size) {
  if (object.is_none()) return nullptr;
  const Source z = view(object, Vector::row);
  if (z.rows != 1 || z.cols != size || !z.has_plain_rows()) {
    throw py::value_error("expected " + std::to_string(size) + " contiguous float64 values");
  }
  return z.row(0);
}

Data data_of(py::handle x, py::handle y, py::handle weights) {
  const Source rows = view(x, Vector::refused);
  return {rows, view(y), optional_vector(weights, rows.rows)};
}

Options options_of(const py::tuple& settings) {
  const auto scaling = settings[1].cast<unsigned>();
  if (scaling > unsigned(Scaling::xy)) throw py::value_error("unknown scaling");
  Options options{settings[0].cast<Index>(), Scaling(scaling),
                  settings[2].cast<bool>() ? Method::principal : Method::pls};
  options.share = settings[3].cast<double>();
  if (!settings[4].is_none()) options.route = Route::named(settings[4].cast<std::string>());
  return options;
}

py::array borrow(Span matrix, py::handle owner) {
  py::array array = over(matrix, owner);
  array.attr("setflags")(false);
  return array;
}

py::array adopt(Matrix matrix) {
  const Span span = matrix;
  return over(span, owner_of(std::move(matrix)));
}

std::pair<py::array, Span> new_array(Index rows, Index cols, bool flat) {
  const double bytes = double(rows) * double(cols) * kDouble;
  auto shape = flat ? std::vector<Index>{rows * cols} : std::vector<Index>{rows, cols};
  // NumPy would not notice that a large array does not fit.
  Allocation memory = bytes < 16e6 ? Allocation() : allocate(bytes);
  const auto* const data = static_cast<double*>(memory.get());
  py::array_t<double> array(std::move(shape), data,
                            data ? owner_of(std::move(memory)) : py::object());
  const Span span{array.mutable_data(), rows, cols, cols};
  return {std::move(array), span};
}

}  // namespace latentfit::bindings
