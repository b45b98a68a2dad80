#include <pybind11/stl.h>

#include "areas.hpp"
#include "arrays.hpp"
#include "long_call.hpp"
#include "path/choose_components.hpp"
#include "path/intervals.hpp"
#include "path/predict.hpp"
#include "path/resample.hpp"

// Inside this namespace, the path engine's names hide the regression engine's.
namespace latentfit::path {
namespace {

using namespace pybind11::literals;
namespace py = pybind11;
using bindings::adopt, bindings::long_call, bindings::optional_vector;
using bindings::Vector, bindings::view;
using Indices = py::array_t<Index, py::array::c_style>;

constexpr const char* kStatusNames[] = {"ok",
                                        "not_converged",
                                        "constant_indicator",
                                        "unpaired_indicator",
                                        "collinear_block",
                                        "collinear_predecessors",
                                        "unrelated_block",
                                        "exhausted_block"};

// The enumerator whose position in `names` the text has.
template <class Enum>
Enum named(py::handle text, std::initializer_list<std::string_view> names) {
  const auto name = text.cast<std::string>();
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw py::value_error("unknown option '" + name + "'");
  return Enum(found - names.begin());
}

Options options_of(py::handle task) {
  Options options{
      .method = named<Method>(task.attr("method"), {"plspm", "rgcca", "gsca"}),
      .rules = {},
      .scheme = named<Scheme>(task.attr("scheme"), {"centroid", "factorial", "path", "horst"}),
      .procedure = named<Procedure>(task.attr("procedure"), {"wold", "lohmoeller"}),
      .block_scaling =
          named<BlockScaling>(task.attr("block_scaling"), {"none", "inertia", "lambda1"}),
      .standardize = task.attr("standardize").cast<bool>(),
      .sample_space = task.attr("sample_space").cast<bool>(),
      .tolerance = task.attr("tol").cast<double>(),
      .max_iterations = task.attr("max_iter").cast<Index>(),
      .restarts = task.attr("restarts").cast<Index>(),
      .seed = task.attr("seed").cast<std::uint64_t>(),
  };
  for (const py::handle item : task.attr("rules")) {
    const auto [update, tau, count, formative] =
        item.cast<std::tuple<py::str, double, Index, bool>>();
    if (count < 1) throw py::value_error("a block needs a component");
    options.rules.push_back(
        {named<Update>(update, {"covariance", "inverse", "pls"}), tau, count, formative});
  }
  return options;
}

// `task` is a latentfit.path._task.Task. Its data is copied.
Problem problem_of(py::handle task) {
  std::vector<Arrow> arrows;
  for (const auto& [from, to] : task.attr("paths").cast<std::vector<std::pair<Index, Index>>>()) {
    arrows.push_back({from, to});
  }
  Structure structure(task.attr("sizes").cast<std::vector<Index>>(), std::move(arrows),
                      task.attr("design").cast<std::vector<double>>());
  Options options = options_of(task);
  const py::object values = task.attr("values"), count = task.attr("n");
  const Source data = view(values, Vector::refused);
  const bool rows = count.is_none(), pairwise = task.attr("pairwise").cast<bool>();
  const bool needs_rows =
      options.sample_space ||
      std::ranges::any_of(options.rules, [](const Rule& r) { return r.tau < 0; });
  if (std::ssize(options.rules) != structure.blocks.count() ||
      data.cols != structure.blocks.indicators() || data.rows < 2 ||
      (!rows && data.rows != data.cols) ||
      (needs_rows && (!rows || pairwise || options.method != Method::rgcca))) {
    throw py::value_error("the data, the blocks and the options do not fit each other");
  }
  return {std::move(structure), std::move(options),
          rows ? Sample::from_rows(data, pairwise ? Missing::pairwise : Missing::mean)
               : Sample::from_covariance(data, count.cast<double>())};
}

py::array vector_of(const std::vector<double>& values) {
  return py::array_t<double>(std::ssize(values), values.data());
}

py::tuple tuple_of(Outcome outcome) {
  return py::make_tuple(kStatusNames[int(outcome.status)], outcome.where);
}

py::dict failures_of(const std::vector<Outcome>& outcomes) {
  py::dict failures;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i].ok()) failures[py::int_(i)] = tuple_of(outcomes[i]);
  }
  return failures;
}

py::dict regressions_of(const Problem& problem, const Fitter& fitter) {
  const Blocks& blocks = problem.structure.blocks;
  py::dict all;
  for (Index q = 0; q < blocks.count(); ++q) {
    const Rule& rule = problem.options.rules[q];
    if (rule.update != Update::pls) continue;
    std::vector<double> inner(blocks.count()), variances, slopes;
    InnerRegression found = inner_regression(problem, fitter, q, rule.components, inner.data());
    for (Index a = 0; a < found.count; ++a) {
      variances.push_back(found.score_variance(a));
      slopes.push_back(found.y_loading(a));
    }
    all[py::int_(q)] =
        py::make_tuple(adopt(std::move(found.weights)), adopt(std::move(found.loadings)),
                       vector_of(variances), vector_of(slopes), vector_of(inner));
  }
  return all;
}

py::dict fit_model(py::handle task, py::handle make_progress) {
  const Problem problem = problem_of(task);
  Fitter fitter(problem, true);
  Assessment assessment(problem);
  Outcome outcome;
  long_call(make_progress, [&] {
    outcome = fitter.fit(nullptr);
    if (!fitter.constant.ok()) outcome = fitter.constant;
    if (!outcome.has_weights()) return;
    if (const Outcome assessed = assessment.assess(fitter); !assessed.ok()) outcome = assessed;
  });
  py::dict result("outcome"_a = tuple_of(outcome));
  if (outcome.has_weights()) {
    Solution& solution = fitter.solution;
    Deflation& deflation = solution.deflation;
    Matrix moments(2, solution.weights.cols);
    for (Index j = 0; j < moments.cols; ++j) {
      moments(0, j) = problem.sample.shift(0, j) + fitter.covariance.mean(j);
      moments(1, j) = fitter.covariance.sd(j);
    }
    py::list courses;
    for (const Course& course : solution.courses) {
      courses.append(py::make_tuple(vector_of(course.criteria), vector_of(course.changes)));
    }
    result["values"] = vector_of(assessment.values);
    result["starts"] = assessment.layout.starts;
    result["moments"] = adopt(std::move(moments));
    result["courses"] = courses;
    result["restarts"] = vector_of(solution.restarts);
    result["regressions"] = regressions_of(problem, fitter);
    if (problem.options.method == Method::rgcca) {
      result["rotations"] = adopt(std::move(deflation.rotations));
      result["tau"] = adopt(std::move(deflation.tau));
      result["ave"] = adopt(std::move(deflation.summary));
      result["scales"] = adopt(std::move(deflation.scales));
    }
  }
  result["correlations"] = adopt(std::move(fitter.covariance.correlations));
  return result;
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

py::tuple run_plan(py::handle task, const std::vector<std::size_t>& measures, Index count,
                   py::handle make_progress, const std::function<Plan(Index rows)>& make_plan) {
  const Problem problem = problem_of(task);
  if (!problem.sample.has_rows() || count < 1)
    throw py::value_error("there is nothing to resample");
  Measures kept;
  for (const std::size_t measure : measures) kept.set(measure);
  const Plan plan = make_plan(problem.sample.values.rows);
  Replicates result;
  long_call(make_progress, [&] { result = resample(problem, count, plan, kept); });
  return py::make_tuple(adopt(std::move(result.values)), failures_of(result.outcomes));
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

Source replicates_of(py::handle replicates) {
  const Source rows = view(replicates, Vector::refused);
  if (!rows.has_plain_rows()) throw py::value_error("expected rows of contiguous float64 values");
  return rows;
}

void bind_resampling(py::module_& module) {
  using Kept = const std::vector<std::size_t>&;
  module.def("bootstrap",
             [](py::handle task, Kept kept, Index count, std::uint64_t seed, py::handle progress) {
               return run_plan(task, kept, count, progress,
                               [&](Index rows) { return bootstrap_plan(rows, seed); });
             });
  module.def("bootstrap_listed",
             [](py::handle task, Kept kept, const Indices& indices, py::handle progress) {
               return run_plan(task, kept, indices.shape(0), progress,
                               [&](Index rows) { return listed_plan(indices, rows); });
             });
  module.def("jackknife", [](py::handle task, Kept kept, Index groups, py::handle progress) {
    return run_plan(task, kept, groups, progress,
                    [&](Index rows) { return jackknife_plan(rows, groups); });
  });
  module.def("bootstrap_counts", [](Index rows, std::uint64_t seed, Index resample) {
    std::vector<double> counts(rows);
    bootstrap_plan(rows, seed)(resample, counts.data());
    return vector_of(counts);
  });
  module.def("summarize", [](py::handle replicates, py::handle estimates) {
    const Source rows = replicates_of(replicates);
    const double* centres = optional_vector(estimates, rows.rows);
    if (!centres) throw py::value_error("expected the estimates");
    Matrix out;
    long_call(py::none(), [&] { out = summarize(rows, centres); });
    return adopt(std::move(out));
  });
  module.def("quantiles", [](py::handle replicates, py::handle probabilities) {
    const Source rows = replicates_of(replicates), levels = view(probabilities, Vector::refused);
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
                        adopt(std::move(out.mean)), failures_of(out.outcomes));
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
  bind_resampling(module);
}

}  // namespace
}  // namespace latentfit::path

void latentfit::bindings::bind_path(pybind11::module_& module) {
  path::bind_all(module.def_submodule("path", "Path models."));
}
