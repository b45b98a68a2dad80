#include <pybind11/stl.h>

#include "areas.hpp"
#include "arrays.hpp"
#include "long_call.hpp"
#include "regression/composites.hpp"
#include "regression/diagnostics.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

py::tuple x_diagnostics(const Model& model, py::handle x, bool with_residuals) {
  const Source rows = view(x, Vector::refused);
  XDiagnostics found;
  long_call(py::none(), [&] { found = diagnose_x(model, rows, with_residuals); });
  return py::make_tuple(adopt(std::move(found.scores)), adopt(std::move(found.leverage)),
                        adopt(std::move(found.distance)), adopt(std::move(found.residuals)));
}

py::tuple y_diagnostics(const Model& model, py::handle y) {
  const Source rows = view(y);
  YDiagnostics found;
  long_call(py::none(), [&] { found = diagnose_y(model, rows); });
  return py::make_tuple(adopt(std::move(found.residuals)), adopt(std::move(found.studentized)),
                        adopt(std::move(found.distance)));
}

py::tuple regress(py::handle covariates, py::handle composites, py::handle y, bool choose) {
  const Source fixed = view(covariates), candidates = view(composites), response = view(y);
  LeastSquares fit;
  long_call(py::none(), [&] { fit = least_squares(fixed, candidates, response, choose); });
  return py::make_tuple(fit.dependent, fit.composites, adopt(std::move(fit.estimates)),
                        adopt(std::move(fit.residual_squares)));
}

py::array t_of_permutations(py::handle x, py::handle y, const py::tuple& settings,
                            py::handle covariates, bool choose, unsigned permutations,
                            std::uint64_t seed, py::handle make_progress) {
  const Data data = data_of(x, y, py::none());
  const Options options = options_of(settings);
  const Source fixed = view(covariates);
  Matrix t;
  long_call(make_progress,
            [&] { t = permuted_t(data, options, fixed, choose, permutations, seed); });
  return adopt(std::move(t));
}

}  // namespace

void bind_analysis(py::module_& module) {
  module.def("diagnose_x", &x_diagnostics, "model"_a, "x"_a, "with_residuals"_a);
  module.def("diagnose_y", &y_diagnostics, "model"_a, "y"_a);
  module.def("least_squares", &regress, "covariates"_a, "composites"_a, "y"_a, "choose"_a);
  module.def("permuted_t", &t_of_permutations, "x"_a, "y"_a, "settings"_a, "covariates"_a,
             "choose"_a, "permutations"_a, "seed"_a, "make_progress"_a);
}

}  // namespace latentfit::bindings
