#include "areas.hpp"

namespace latentfit::bindings {

void bind_text(pybind11::module_&) {}

}  // namespace latentfit::bindings
