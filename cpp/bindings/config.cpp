#include <pybind11/stl.h>

#include <Eigen/Core>

#include "areas.hpp"
#include "kernels/kernels.hpp"
#include "support/threads.hpp"

// threadpoolctl recognises a library by a symbol that it exports.
extern "C" PYBIND11_EXPORT int latentfit_python_threads() { return latentfit::num_threads(); }

namespace latentfit::bindings {

void bind_config(pybind11::module_& module) {
  module.attr("version") = LF_VERSION;
  module.attr("compiler") = LF_COMPILER;
  module.attr("eigen_version") = std::to_string(EIGEN_WORLD_VERSION) + "." +
                                 std::to_string(EIGEN_MAJOR_VERSION) + "." +
                                 std::to_string(EIGEN_MINOR_VERSION);
#if defined(EIGEN_VERSION_STRING)
  module.attr("eigen_version") = EIGEN_VERSION_STRING;
#endif
  // Choosing now makes a bad LATENTFIT_ISA an error at import.
  module.attr("instruction_set") = kernels().name;
  module.attr("available_instruction_sets") = available_instruction_sets();
  module.attr("max_threads") = kMaxThreads;
  module.def("num_threads", &num_threads);
  module.def("set_num_threads", &set_num_threads, pybind11::arg("count"));
}

}  // namespace latentfit::bindings
