// C++11 ownership and exceptions over latentfit.h, where the contracts are.
#ifndef LATENTFIT_HPP
#define LATENTFIT_HPP

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "latentfit.h"

namespace lf {

struct Error : std::runtime_error {
  Error(lf_status code, const char* message) : std::runtime_error(message), status(code) {}
  lf_status status;
};

inline void check(lf_status status) {
  if (status != LF_OK) throw Error(status, lf_last_error());
}

// Copies share one immutable model.
class Model {
 public:
  static Model load(const std::string& path) {
    return make([&](lf_model** out) { return lf_load(path.c_str(), out); });
  }
  static Model load(const void* bytes, size_t size) {
    return make([&](lf_model** out) { return lf_load_memory(bytes, size, out); });
  }
  static Model calibrate(const lf_data& data, const lf_options& options = lf_default_options()) {
    return make([&](lf_model** out) { return lf_calibrate(&data, &options, out); });
  }

  void save(const std::string& path) const { check(lf_save(get(), path.c_str())); }
  size_t channels() const { return lf_channels(get()); }
  size_t responses() const { return lf_responses(get()); }
  size_t components() const { return lf_components(get()); }
  size_t classes() const { return lf_classes(get()); }
  // Empty if there is no such key.
  std::string metadata(const std::string& key) const {
    const char* text = lf_metadata(get(), key.c_str());
    return text ? text : "";
  }
  const lf_model* get() const { return model_.get(); }

 private:
  template <class Create>
  static Model make(Create create) {
    lf_model* created = nullptr;
    check(create(&created));
    Model model;
    model.model_.reset(created, lf_model_free);
    return model;
  }

  std::shared_ptr<lf_model> model_;
};

// One thread's use of a model. Results live until the session's next call.
class Session {
 public:
  // `axis` is the instrument's; if it is empty, spectra are taken to be on the model's.
  explicit Session(const Model& model, const std::vector<double>& axis = {})
      : session_(nullptr, lf_session_free),
        channels_(model.channels()),
        values_(model.responses()) {
    lf_session* created = nullptr;
    check(lf_session_create(model.get(), axis.empty() ? nullptr : axis.data(),
                            axis.empty() ? channels_ : axis.size(), &created));
    session_.reset(created);
  }

  // `spectrum` is any contiguous container of doubles. Values that cannot be computed are NaN.
  template <class Spectrum>
  const std::vector<double>& predict(const Spectrum& spectrum) {
    const lf_status status = lf_predict(session_.get(), readings(spectrum), values_.data());
    if (status != LF_BAD_SPECTRUM) check(status);
    return values_;
  }

  template <class Spectrum>
  lf_assessment assess(const Spectrum& spectrum) {
    lf_assessment result;
    check(lf_assess(session_.get(), readings(spectrum), &result));
    return result;
  }

 private:
  template <class Spectrum>
  const double* readings(const Spectrum& spectrum) const {
    if (size_t(spectrum.size()) != channels_) {
      throw Error(LF_BAD_ARGUMENT, "the spectrum does not have the model's number of channels");
    }
    return spectrum.data();
  }

  std::unique_ptr<lf_session, void (*)(lf_session*)> session_;
  size_t channels_;
  std::vector<double> values_;
};

}  // namespace lf

#endif
