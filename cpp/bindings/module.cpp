#include "areas.hpp"

PYBIND11_MODULE(_core, module) {
  using namespace latentfit::bindings;
  module.doc() = "The compiled engine. It is private: use the names in latentfit.";
  bind_config(module);
  bind_model(module);
  bind_path(module);
  bind_validation(module);
  bind_analysis(module);
  bind_inference(module);
  bind_missing(module);
  bind_chunks(module);
  bind_preprocess(module);
  bind_calibration(module);
  bind_search(module);
  bind_text(module);
}
