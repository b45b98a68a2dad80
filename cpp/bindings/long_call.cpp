#include "long_call.hpp"

#include <thread>

#include "support/job.hpp"

namespace latentfit::bindings {
namespace {

namespace py = pybind11;

// At interpreter exit, Python before 3.14 ends a daemon thread that asks for the GIL by unwinding
// it, which aborts the process if C++ frames are in the way. Wait for the end instead.
void acquire(PyThreadState* thread) {
  try {
    PyEval_RestoreThread(thread);
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

struct Call {
  py::handle make_progress;
  py::object progress{};
  std::exception_ptr error{};
  PyThreadState* thread = nullptr;

  bool observe(const char* stage, Index done, Index total) {
    acquire(thread);
    try {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (stage && !make_progress.is_none()) {
        if (!progress) progress = make_progress();
        progress.attr("update")(stage, done, total);
      }
    } catch (const std::exception&) {
      error = std::current_exception();
    }
    thread = PyEval_SaveThread();
    return !error;
  }
};

}  // namespace

void long_call(py::handle make_progress, const std::function<void()>& work) {
  Call call{make_progress};
  const Job job([&call](auto... state) { return call.observe(state...); });
  call.thread = PyEval_SaveThread();
  try {
    work();
  } catch (const std::exception&) {
    if (!call.error) call.error = std::current_exception();
  }
  acquire(call.thread);
  if (call.progress) call.progress.attr("close")();
  if (call.error) std::rethrow_exception(call.error);
}

}  // namespace latentfit::bindings
