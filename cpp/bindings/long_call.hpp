// Runs native work without the GIL, while Ctrl-C and a progress display stay alive.
#pragma once

#include <pybind11/pybind11.h>

#include <functional>

namespace latentfit::bindings {

// `make_progress` is None, or is called at most once, if the work lasts. It returns an object with
// update(stage, done, total) and close(). An exception from those or from a signal handler
// cancels the work and is raised from here.
void long_call(pybind11::handle make_progress, const std::function<void()>& work);

}  // namespace latentfit::bindings
