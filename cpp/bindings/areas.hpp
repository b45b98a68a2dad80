// Each area of the library adds its names to the module.
#pragma once

#include <pybind11/pybind11.h>

namespace latentfit::bindings {

void bind_analysis(pybind11::module_& module);
void bind_calibration(pybind11::module_& module);
void bind_chunks(pybind11::module_& module);
void bind_inference(pybind11::module_& module);
void bind_missing(pybind11::module_& module);
void bind_search(pybind11::module_& module);
void bind_config(pybind11::module_& module);
void bind_model(pybind11::module_& module);
void bind_preprocess(pybind11::module_& module);
void bind_text(pybind11::module_& module);
void bind_path(pybind11::module_& module);
void bind_validation(pybind11::module_& module);

}  // namespace latentfit::bindings
