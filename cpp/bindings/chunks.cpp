#include <pybind11/stl.h>

#include "areas.hpp"
#include "folds.hpp"
#include "long_call.hpp"
#include "regression/condensed_fit.hpp"

namespace latentfit::bindings {
namespace {

using namespace pybind11::literals;

// `members` has the rows of each condenser. Each belongs to one Python thread.
void add_rows(const std::vector<Condenser*>& condensers, py::handle x, py::handle y,
              py::handle weights, const ListArrays& members) {
  const Data data = data_of(x, y, weights);
  const Groups groups(members, data.x.rows);
  if (groups.rows.size() != condensers.size() || data.y.rows != data.x.rows ||
      std::ranges::count(condensers, nullptr) > 0) {
    throw py::value_error("the rows and the condensers do not match");
  }
  long_call(py::none(), [&] {
    if (data.weights && (array(data.weights, data.x.rows) != 0).any())
      check_weights(data.weights, data.x.rows);
    for (std::size_t f = 0; f < condensers.size(); ++f) {
      condensers[f]->add(data, condensers.size() == 1 ? Selection(data.x.rows) : groups.rows[f]);
    }
  });
}

py::tuple fit_parts(const std::vector<const Condensed*>& parts, Index variables,
                    const py::tuple& settings, bool validated, py::handle make_progress) {
  const Options options = options_of(settings);
  if (std::ranges::count(parts, nullptr) > 0) throw py::value_error("a part is None");
  CondensedFit result;
  long_call(make_progress, [&] { result = fit_condensed(parts, variables, options, validated); });
  return py::make_tuple(std::move(result.fit.model), result.fit.asked, result.reliable,
                        std::move(result.errors), array_of(result.fold_components));
}

}  // namespace

void bind_chunks(py::module_& module) {
  py::class_<Condensed>(module, "Condensed")
      .def_readonly("count", &Condensed::count)
      .def(py::pickle(
          [](const Condensed& c) {
            return py::make_tuple(copied(c.rows), copied(c.weights), copied(c.columns),
                                  copied(c.noise), c.count);
          },
          [](const py::tuple& state) {
            return Condensed{matrix_of(state[0]), matrix_of(state[1]), matrix_of(state[2]),
                             matrix_of(state[3]), state[4].cast<Index>()};
          }));
  py::class_<Condenser>(module, "Condenser")
      .def(py::init<unsigned, unsigned, bool>(), "variables"_a, "responses"_a, "careful"_a)
      .def(
          "merge",
          [](Condenser& self, const Condensed& other) {
            long_call(py::none(), [&] { self.add(other); });
          },
          "other"_a)
      .def("finish", [](Condenser& self) {
        Condensed result;
        long_call(py::none(), [&] { result = self.finish(); });
        return result;
      });
  module.def("condense", &add_rows, "condensers"_a, "x"_a, "y"_a, "weights"_a, "members"_a);
  module.def("fit_condensed", &fit_parts, "parts"_a, "variables"_a, "settings"_a, "validated"_a,
             "make_progress"_a);
}

}  // namespace latentfit::bindings
