// The C interface: loading, saving and running models.
#include <cmath>
#include <cstdio>

#include "capi/border.hpp"

using namespace latentfit;
using namespace latentfit::capi;

struct lf_session {
  std::shared_ptr<const Calibration> calibration;
  Workspace workspace;
  Matrix assessment;
  bool reversed;

  Source view(const double* spectrum) const {
    const Index size = calibration->channels();
    Source row = row_major(reversed ? spectrum + size - 1 : spectrum, 1, size, size);
    if (reversed) row.col_bytes = -row.col_bytes;
    return row;
  }
};

namespace {

static_assert(int(Verdict::invalid) == LF_VERDICT_INVALID && int(kNoClass) == LF_REASON_NO_CLASS);

thread_local char last_error[1024];

std::filesystem::path path_of(const char* text) {
#if defined(_WIN32)
  return reinterpret_cast<const char8_t*>(required(text, "path"));
#else
  return required(text, "path");
#endif
}

}  // namespace

lf_status capi::fail(lf_status status, const char* message) noexcept {
  std::snprintf(last_error, sizeof last_error, "%s", message);
  return status;
}

const char* lf_last_error() { return last_error; }

const char* lf_version() { return LF_VERSION; }

lf_status lf_set_num_threads(int count) {
  return guarded([&] { set_num_threads(count); });
}

lf_status lf_load(const char* path, lf_model** model) {
  return new_model(model, [&] { return load_model(path_of(path)); });
}

lf_status lf_load_memory(const void* bytes, size_t size, lf_model** model) {
  return new_model(model, [&] {
    return from_bytes({static_cast<const char*>(required(bytes, "bytes")), size});
  });
}

lf_status lf_save(const lf_model* model, const char* path) {
  return guarded([&] { save_model(*required(model, "model")->calibration, path_of(path)); });
}

void lf_model_free(lf_model* model) { delete model; }

size_t lf_channels(const lf_model* model) {
  return model ? size_t(model->calibration->channels()) : 0;
}

size_t lf_responses(const lf_model* model) {
  return model ? size_t(model->calibration->response_count()) : 0;
}

size_t lf_components(const lf_model* model) {
  return model ? size_t(model->calibration->model->components()) : 0;
}

size_t lf_classes(const lf_model* model) {
  return model ? size_t(model->calibration->classes.count()) : 0;
}

const double* lf_axis(const lf_model* model) {
  const Axis* axis = model ? &model->calibration->recipe.input() : nullptr;
  return axis && axis->is_given ? axis->values.data() : nullptr;
}

const char* lf_metadata(const lf_model* model, const char* key) {
  if (!model || !key) return nullptr;
  const auto found = model->calibration->metadata.find(std::string_view(key));
  return found == model->calibration->metadata.end() ? nullptr : found->second.c_str();
}

double lf_rmsecv(const lf_model* model, size_t response) {
  return response < lf_responses(model) ? model->calibration->responses(kRmsecv, Index(response))
                                        : std::numeric_limits<double>::quiet_NaN();
}

lf_status lf_session_create(const lf_model* model, const double* axis, size_t channels,
                            lf_session** session) {
  return guarded([&] {
    *required(session, "session") = nullptr;
    const auto& calibration = required(model, "model")->calibration;
    const bool reversed = axis && calibration->recipe.input().is_reverse_of({axis, channels});
    calibration->require_channels(Index(channels));
    *session = new lf_session{calibration, calibration->make_workspace(),
                              Matrix(1, calibration->assessment_size()), reversed};
  });
}

void lf_session_free(lf_session* session) { delete session; }

lf_status lf_predict(lf_session* session, const double* spectrum, double* values) {
  if (!session || !spectrum || !values) return fail(LF_BAD_ARGUMENT, "an argument is NULL");
  if (session->calibration->predict(session->view(spectrum), session->workspace, values))
    return LF_OK;
  return fail(LF_BAD_SPECTRUM, "the spectrum holds NaN or infinity, or cannot be preprocessed");
}

lf_status lf_assess(lf_session* session, const double* spectrum, lf_assessment* result) {
  if (!session || !spectrum || !result) return fail(LF_BAD_ARGUMENT, "an argument is NULL");
  double* found = session->assessment.data;
  session->calibration->assess(session->view(spectrum), session->workspace, found);
  const Index m = session->calibration->response_count();
  const double* values = found + kValues;
  const bool classified = session->calibration->classes.count() > 0 && !std::isnan(*values);
  *result = {lf_verdict(int(found[kVerdict])),
             unsigned(found[kReasons]),
             found[kT2],
             found[kQ],
             found[kLeverage],
             found[kNeighbor],
             values,
             values + m,
             values + 2 * m,
             classified ? int(std::max_element(values, values + m) - values) : -1};
  return LF_OK;
}
