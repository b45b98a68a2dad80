#include "areas.hpp"
#include "linalg/quantiles.hpp"
#include "path/choose_components.hpp"
#include "path/intervals.hpp"
#include "path/predict.hpp"
#include "path/signs.hpp"
#include "path_problem.hpp"

namespace latentfit::path {
namespace {

using bindings::optional_vector;
using Indices = py::array_t<Index, py::array::c_style>;

py::dict fit_model(py::handle task, py::handle make_progress) {
  const Problem problem = problem_of(task);
  Fitter fitter(problem, true);
  Outcome outcome;
  long_call(make_progress, [&] { outcome = fitter.fit(nullptr); });
  return result_of(problem, fitter, outcome);
}

// The last stage's indicators for the rows of `extended`, from a fit to those that `weights`
// counts. With `pooled`, which is a task of the same model, signs are those that its groups get.
py::array derive(py::handle extended, py::handle weights, py::handle pooled) {
  const Problem problem = problem_of(extended);
  const double* counts = optional_vector(weights, problem.sample->values.rows);
  Fitter fitter(problem);
  std::optional<Problem> model;
  std::optional<Fitter> whole;
  if (!pooled.is_none()) {
    whole.emplace(model.emplace(problem_of(pooled)));
    if (layout_of(*model).starts != layout_of(problem).starts) throw py::value_error("not alike");
  }
  bool fitted = false;
  long_call(py::none(), [&] {
    if (whole) {
      fit_whole(*whole);
      choose_references(*model, *whole);
    }
    fitted = fitter.fit(counts, whole ? &whole->solution : nullptr).has_weights();
  });
  if (!fitted) throw py::value_error("the model has no solution");
  return rows_of(fitter);
}

py::tuple effects_of(const std::vector<Index>& sizes,
                     const std::vector<std::pair<Index, Index>>& paths) {
  std::vector<Arrow> arrows;
  for (const auto& [from, to] : paths) arrows.push_back({from, to});
  const Structure structure(sizes, std::move(arrows), {});
  const auto pairs = [](const auto& items) {
    py::list list;
    for (const auto& [first, second] : items) list.append(py::make_tuple(first, second));
    return list;
  };
  return py::make_tuple(pairs(structure.reached), pairs(structure.mediated),
                        pairs(structure.chains));
}

py::tuple run_plan(py::handle task, const Kept& measures, Index count, py::handle make_progress,
                   const std::function<Plan(Index rows)>& make_plan) {
  const Problem problem = problem_of(task);
  if (!problem.sample->has_rows() || count < 1)
    throw py::value_error("there is nothing to resample");
  const Measures kept = measures_of(measures);
  const Plan plan = make_plan(problem.sample->values.rows);
  Replicates result;
  long_call(make_progress, [&] { result = resample(problem, count, plan, kept); });
  return tuple_of(std::move(result));
}

// The indices are copied, so that another Python thread cannot change them once they are checked.
Plan listed_plan(const Indices& indices, Index rows) {
  std::vector<Index> list(indices.data(), indices.data() + indices.size());
  if (std::ranges::any_of(list, [&](Index row) { return row < 0 || row >= rows; })) {
    throw py::value_error("a row number is out of range");
  }
  return [list = std::move(list), draws = indices.shape(1)](Index i, double* weights) {
    for (Index k = 0; k < draws; ++k) weights[list[i * draws + k]] += 1;
  };
}

void bind_resampling(py::module_& module) {
  module.def("bootstrap", [](py::handle task, const Kept& kept, Index count, std::uint64_t seed,
                             py::handle progress) {
    return run_plan(task, kept, count, progress,
                    [&](Index rows) { return bootstrap_plan(std::vector<Index>(rows), seed); });
  });
  module.def("bootstrap_listed",
             [](py::handle task, const Kept& kept, const Indices& indices, py::handle progress) {
               return run_plan(task, kept, indices.shape(0), progress,
                               [&](Index rows) { return listed_plan(indices, rows); });
             });
  module.def("jackknife", [](py::handle task, const Kept& kept, Index groups, py::handle progress) {
    return run_plan(task, kept, groups, progress,
                    [&](Index rows) { return jackknife_plan(rows, groups); });
  });
  module.def("summarize", [](py::handle replicates, py::handle estimates) {
    const Source rows = plain_rows(replicates);
    const double* centres = optional_vector(estimates, rows.rows);
    if (!centres) throw py::value_error("expected the estimates");
    Matrix out;
    long_call(py::none(), [&] { out = summarize(rows, centres); });
    return adopt(std::move(out));
  });
  module.def("quantiles", [](py::handle replicates, py::handle probabilities) {
    const Source rows = plain_rows(replicates), levels = view(probabilities, Vector::refused);
    if (levels.rows != rows.rows) throw py::value_error("expected probabilities for each row");
    Matrix out;
    long_call(py::none(), [&] { out = quantiles(rows, levels); });
    return adopt(std::move(out));
  });
}

py::tuple predict_folds(py::handle task, const std::vector<Index>& labels, py::handle antecedents,
                        py::handle make_progress) {
  const Problem problem = problem_of(task);
  const auto which = named<Antecedents>(antecedents, {"direct", "earliest"});
  Predictions out;
  long_call(make_progress, [&] { out = cross_predict(problem, labels, which); });
  return py::make_tuple(adopt(std::move(out.model)), adopt(std::move(out.linear)),
                        adopt(std::move(out.mean)), adopt(std::move(out.observed)),
                        failures_of(out.outcomes));
}

py::tuple choose(py::handle task, const std::vector<Index>& asked, const std::vector<Index>& labels,
                 py::handle make_progress) {
  Problem problem = problem_of(task);
  for (const Index q : asked) {
    if (problem.options.rules.at(q).update != Update::pls) throw py::value_error("not a PLS mode");
  }
  Choice choice;
  long_call(make_progress, [&] { choice = choose_components(problem, asked, labels); });
  return py::make_tuple(choice.components, choice.q2, tuple_of(choice.outcome));
}

void bind_all(py::module_ module) {
  module.attr("measures") = kMeasureNames;
  module.attr("most_chains") = kMostChains;
  module.def("fit", &fit_model);
  module.def("effects", &effects_of);
  module.def("cross_predict", &predict_folds);
  module.def("choose_components", &choose);
  module.def("derive", &derive);
  bind_resampling(module);
  bind_studies(module);
}

}  // namespace
}  // namespace latentfit::path

void latentfit::bindings::bind_path(pybind11::module_& module) {
  path::bind_all(module.def_submodule("path", "Path models."));
}
