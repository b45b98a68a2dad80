// What the files of the C interface share: its handles, and the guard that no exception passes.
#pragma once

#include "latentfit.h"
#include "runtime/model_file.hpp"
#include "support/refuse.hpp"

struct lf_model {
  std::shared_ptr<const latentfit::Calibration> calibration;
};

namespace latentfit::capi {

// Keeps the message for lf_last_error(), without allocating, and returns the status.
lf_status fail(lf_status status, const char* message) noexcept;

template <class Work>
lf_status guarded(const Work& work) noexcept {
  try {
    work();
    return LF_OK;
  } catch (const BadModel& error) {
    return fail(LF_BAD_MODEL, error.what());
  } catch (const std::invalid_argument& error) {
    return fail(LF_BAD_ARGUMENT, error.what());
  } catch (const std::filesystem::filesystem_error& error) {
    return fail(LF_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(LF_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return fail(LF_INTERNAL_ERROR, error.what());
  }
}

template <class T>
T* required(T* pointer, const char* name) {
  if (!pointer) refuse(name, " is NULL");
  return pointer;
}

// Stores what create() returns in a new handle, or NULL if it fails.
template <class Create>
lf_status new_model(lf_model** model, const Create& create) noexcept {
  return guarded([&] {
    *required(model, "model") = nullptr;
    *model = new lf_model{create()};
  });
}

}  // namespace latentfit::capi
