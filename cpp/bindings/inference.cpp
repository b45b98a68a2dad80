#include "areas.hpp"
#include "folds.hpp"
#include "long_call.hpp"
#include "regression/permutation.hpp"
#include "regression/replicates.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

py::tuple run_jackknife(py::handle x, py::handle y, const py::tuple& settings,
                        const ListArrays& left_out, bool as_scaled, py::handle make_progress) {
  const Data data = data_of(x, y, py::none());
  const Options options = options_of(settings);
  const Folds folds(left_out, left_out);
  Matrix replicates, errors;
  long_call(make_progress, [&] {
    replicates = jackknife(data, options, folds, as_scaled);
    errors = jackknife_errors(replicates);
  });
  return py::make_tuple(adopt(std::move(replicates)), adopt(std::move(errors)));
}

py::tuple run_bootstrap(py::handle x, py::handle y, const py::tuple& settings,
                        const ListArrays& members, unsigned resamples, std::uint64_t seed,
                        bool as_scaled, double level, py::handle make_progress) {
  const Data data = data_of(x, y, py::none());
  const Options options = options_of(settings);
  const Groups groups(members, data.x.rows);
  if (resamples < 2 || groups.rows.empty()) throw py::value_error("there is nothing to resample");
  Matrix replicates, summaries;
  long_call(make_progress, [&] {
    replicates = bootstrap(data, options, groups.rows, resamples, seed, as_scaled);
    summaries = percentile_intervals(replicates, level);
  });
  return py::make_tuple(adopt(std::move(replicates)), adopt(std::move(summaries)));
}

py::array resample_counts(const ListArrays& members, unsigned rows, std::uint64_t seed,
                          unsigned number) {
  const Groups groups(members, rows);
  auto [counts, out] = new_array(1, rows, true);
  draw_resample(groups.rows, seed, number, out);
  return counts;
}

py::array press_of_permutations(py::handle x, py::handle y, const py::tuple& settings,
                                const ListArrays& left_out, const ListArrays& predicted,
                                const ListArrays& members, unsigned permutations,
                                std::uint64_t seed, py::handle make_progress) {
  const Data data = data_of(x, y, py::none());
  const Options options = options_of(settings);
  const Folds folds(left_out, predicted);
  const Groups groups(members, data.x.rows);
  Matrix press;
  long_call(make_progress,
            [&] { press = permuted_press(data, options, folds, groups.rows, permutations, seed); });
  return adopt(std::move(press));
}

py::array p_of_signs(py::handle differences, unsigned permutations, std::uint64_t seed) {
  const Source rows = view(differences, Vector::refused);
  if (rows.rows < 1 || rows.cols < 1 || permutations < 1)
    throw py::value_error("there is nothing to test");
  Matrix p;
  long_call(py::none(), [&] { p = sign_flip_p(rows, permutations, seed); });
  return adopt(std::move(p));
}

}  // namespace

void bind_inference(py::module_& module) {
  module.def("jackknife", &run_jackknife, "x"_a, "y"_a, "settings"_a, "left_out"_a, "as_scaled"_a,
             "make_progress"_a);
  module.def("bootstrap", &run_bootstrap, "x"_a, "y"_a, "settings"_a, "groups"_a, "resamples"_a,
             "seed"_a, "as_scaled"_a, "level"_a, "make_progress"_a);
  module.def("resample_counts", &resample_counts, "groups"_a, "rows"_a, "seed"_a, "number"_a);
  module.def("permuted_press", &press_of_permutations, "x"_a, "y"_a, "settings"_a, "left_out"_a,
             "predicted"_a, "groups"_a, "permutations"_a, "seed"_a, "make_progress"_a);
  module.def("sign_flip_p", &p_of_signs, "differences"_a, "permutations"_a, "seed"_a);
}

}  // namespace latentfit::bindings
