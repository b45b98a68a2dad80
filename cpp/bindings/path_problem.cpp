#include "path_problem.hpp"

#include "path/choose_components.hpp"

namespace latentfit::path {
namespace {

using namespace pybind11::literals;

constexpr const char* kStatusNames[] = {"ok",
                                        "not_converged",
                                        "constant_indicator",
                                        "unpaired_indicator",
                                        "collinear_block",
                                        "collinear_predecessors",
                                        "unrelated_block",
                                        "exhausted_block",
                                        "unreliable_block",
                                        "reliability_above_one",
                                        "loading_above_one",
                                        "indefinite_correlations"};

Options options_of(py::handle task) {
  Options options{
      .method = named<Method>(task.attr("method"), {"plspm", "rgcca", "gsca", "gof"}),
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
      .consistent = task.attr("consistent").cast<bool>(),
      .categories = {},
      .constraints = {},
  };
  for (const py::handle item : task.attr("rules")) {
    const auto [update, tau, count, formative, sparsity] =
        item.cast<std::tuple<py::str, double, Index, bool, double>>();
    if (count < 1) throw py::value_error("a block needs a component");
    options.rules.push_back({named<Update>(update, {"covariance", "inverse", "pls", "sparse"}), tau,
                             count, formative, sparsity});
    if (options.rules.back().update == Update::sparse && options.method != Method::rgcca) {
      throw py::value_error("only RGCCA is sparse");
    }
  }
  for (const py::handle item : task.attr("categories")) {
    const auto [column, levels, ordinal] = item.cast<std::tuple<Index, Index, bool>>();
    options.categories.push_back({column, levels, ordinal});
  }
  for (const py::handle item : task.attr("constraints")) {
    const auto [parameter, value, sign, shared] = item.cast<std::tuple<Index, double, int, bool>>();
    options.constraints.push_back({parameter, value, sign, shared});
  }
  return options;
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

bool has_valid_levels(const Sample& sample, Category category) {
  if (!sample.has_rows() || category.column < 0 || category.column >= sample.values.cols) {
    return false;
  }
  const auto codes = array(sample.values).col(category.column) + sample.shift(0, category.column);
  return (codes >= 0 && codes < double(category.levels)).all();
}

bool is_coherent(const Problem& problem) {
  const Options& options = problem.options;
  const Sample& sample = *problem.sample;
  const Blocks& blocks = problem.structure.blocks;
  const bool needs_rows =
      options.sample_space ||
      std::ranges::any_of(options.rules, [](const Rule& r) { return r.tau < 0; });
  if (std::ssize(options.rules) != blocks.count() ||
      !(options.constraints.empty() ||
        options.constraints.size() == problem.structure.paths.size()) ||
      (needs_rows && (!sample.has_rows() || sample.missing == Missing::pairwise ||
                      options.method != Method::rgcca))) {
    return false;
  }
  if (!problem.earlier) {
    return sample.shift.cols == blocks.indicators() &&
           std::ranges::all_of(options.categories, [&](Category category) {
             return !options.sample_space && has_valid_levels(sample, category);
           });
  }
  const Blocks& before = problem.earlier->structure.blocks;
  return std::ssize(problem.columns) == blocks.indicators() &&
         options.consistent == problem.earlier->options.consistent &&
         std::ranges::all_of(problem.columns, [&](Column column) {
           return column.first >= 0 && (sample.has_rows() || !column.is_product()) &&
                  std::max(column.first, column.second) < before.indicators() + before.count();
         });
}

Problem stage_of(py::handle task, const std::shared_ptr<const Sample>& sample) {
  using Pairs = std::vector<std::pair<Index, Index>>;
  std::vector<Arrow> arrows;
  for (const auto& [from, to] : task.attr("paths").cast<Pairs>()) arrows.push_back({from, to});
  Structure structure(task.attr("sizes").cast<std::vector<Index>>(), std::move(arrows),
                      task.attr("design").cast<std::vector<double>>());
  Problem problem{std::move(structure), options_of(task), sample, {}, {}};
  if (const py::object earlier = task.attr("earlier"); !earlier.is_none()) {
    problem.earlier = std::make_shared<Problem>(stage_of(earlier, sample));
    for (const auto& [first, second] : task.attr("columns").cast<Pairs>()) {
      problem.columns.push_back({first, second});
    }
  }
  if (!is_coherent(problem)) {
    throw py::value_error("the data, the blocks and the options do not fit each other");
  }
  return problem;
}

py::tuple tuple_of(const Course& course) {
  return py::make_tuple(vector_of(course.criteria), vector_of(course.changes));
}

}  // namespace

Problem problem_of(py::handle task) {
  const py::object values = task.attr("values"), count = task.attr("n");
  const Source data = view(values, Vector::refused);
  if (data.rows < 2 || (!count.is_none() && data.rows != data.cols)) {
    throw py::value_error("expected rows, or a square matrix");
  }
  const Missing missing = task.attr("pairwise").cast<bool>() ? Missing::pairwise : Missing::mean;
  return stage_of(task, std::make_shared<Sample>(
                            count.is_none() ? Sample::from_rows(data, missing)
                                            : Sample::from_covariance(data, count.cast<double>())));
}

Measures measures_of(const Kept& kept) {
  Measures measures;
  for (const std::size_t measure : kept) measures.set(measure);
  return measures;
}

Source plain_rows(py::handle array) {
  const Source rows = view(array, Vector::refused);
  if (!rows.has_plain_rows()) throw py::value_error("expected rows of contiguous float64 values");
  return rows;
}

py::array vector_of(const std::vector<double>& values) {
  return py::array_t<double>(std::ssize(values), values.data());
}

py::tuple tuple_of(Outcome outcome) {
  return py::make_tuple(kStatusNames[int(outcome.status)], outcome.where, outcome.depth,
                        outcome.group);
}

py::dict failures_of(const std::vector<Outcome>& outcomes) {
  py::dict failures;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (!outcomes[i].ok()) failures[py::int_(i)] = tuple_of(outcomes[i]);
  }
  return failures;
}

py::tuple tuple_of(Replicates replicates) {
  return py::make_tuple(adopt(std::move(replicates.values)), failures_of(replicates.outcomes));
}

py::array rows_of(const Fitter& fitter) {
  const Sample& sample = fitter.covariance.sample();
  if (!sample.has_rows()) return adopt(copy_of(source(sample.covariance)));
  Matrix rows = copy_of(source(sample.values));
  array(rows).rowwise() += array(sample.shift, 0);
  if (sample.has_gaps()) array(rows) = (array(sample.observed) > 0).select(array(rows), kNaN);
  return adopt(std::move(rows));
}

py::dict result_of(const Problem& problem, Fitter& fitter, Outcome outcome) {
  Assessment assessment(problem);
  if (!fitter.constant.ok()) outcome = fitter.constant;
  if (outcome.has_weights()) {
    long_call(py::none(), [&] {
      if (const Outcome assessed = assessment.assess(fitter); !assessed.ok()) outcome = assessed;
    });
  }
  py::dict result("outcome"_a = tuple_of(outcome),
                  "inadmissible"_a = tuple_of(fitter.inadmissible));
  if (Fitter* earlier = fitter.earlier(); earlier && (outcome.has_weights() || outcome.depth > 0)) {
    Outcome before = outcome.depth > 0 ? outcome : Outcome();
    before.depth -= before.depth > 0;
    result["earlier"] = result_of(*problem.earlier, *earlier, before);
  }
  if (outcome.has_weights()) {
    Solution& solution = fitter.solution;
    Deflation& deflation = solution.deflation;
    Matrix moments(2, solution.weights.cols);
    for (Index j = 0; j < moments.cols; ++j) {
      moments(0, j) = fitter.covariance.sample().shift(0, j) + fitter.covariance.mean(j);
      moments(1, j) = fitter.covariance.sd(j);
    }
    py::list courses;
    for (const Course& course : solution.courses) courses.append(tuple_of(course));
    if (fitter.has_own_rows()) result["rows"] = rows_of(fitter);
    result["scaling"] = vector_of(solution.scaling.changes);
    result["reliabilities"] = vector_of(solution.reliabilities);
    result["path_scales"] = vector_of(solution.scales);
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

}  // namespace latentfit::path
