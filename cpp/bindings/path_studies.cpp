#include "path/groups.hpp"
#include "path/rebus.hpp"
#include "path/search.hpp"
#include "path/signs.hpp"
#include "path/sparsity.hpp"
#include "path_problem.hpp"

namespace latentfit::path {
namespace {

using Labels = std::vector<Index>;

// Returns the count of groups.
Index check_labels(const Labels& labels, Index rows, Index lowest = 0) {
  if (rows == 0 || std::ssize(labels) != rows || std::ranges::min(labels) < lowest ||
      std::ranges::max(labels) < 0 || std::ranges::max(labels) >= rows) {
    throw py::value_error("every row needs a group");
  }
  return std::ranges::max(labels) + 1;
}

void check_count(Index count) {
  if (count < 1) throw py::value_error("there is nothing to resample");
}

py::tuple fit_groups(py::handle task, const Labels& labels, py::handle make_progress) {
  const Problem problem = problem_of(task);
  Fitter whole(problem);
  GroupFitter groups(problem, check_labels(labels, problem.sample->values.rows), whole.solution,
                     true);
  Outcome outcome;
  long_call(make_progress, [&] {
    fit_whole(whole);
    choose_references(problem, whole);
    outcome = groups.fit(labels);
  });
  py::list results;
  for (Index g = 0; g < std::ssize(groups.fitters) && outcome.has_weights(); ++g) {
    const bool own = outcome.group < 0 || outcome.group == g;
    results.append(result_of(problem, groups.fitters[g], own ? outcome : Outcome()));
  }
  return py::make_tuple(results, tuple_of(outcome));
}

// With no seed, it is the jackknife.
py::tuple run_groups(py::handle task, const Labels& labels, const Kept& kept, Index count,
                     std::optional<std::uint64_t> seed, py::handle make_progress) {
  const Problem problem = problem_of(task);
  check_labels(labels, problem.sample->values.rows);
  check_count(count);
  const Plan plan =
      seed ? bootstrap_plan(labels, *seed) : jackknife_plan(std::ssize(labels), count);
  const Measures measures = measures_of(kept);
  Replicates result;
  long_call(make_progress,
            [&] { result = resample_groups(problem, labels, count, plan, measures); });
  return tuple_of(std::move(result));
}

py::tuple permute(py::handle task, py::handle aligned_task, const Labels& labels, const Kept& kept,
                  Index count, std::uint64_t seed, py::handle make_progress) {
  const Problem problem = problem_of(task), aligned = problem_of(aligned_task);
  check_labels(labels, aligned.sample->values.rows, -1);
  if (check_labels(labels, problem.sample->values.rows, -1) != 2) {
    throw py::value_error("expected two groups");
  }
  check_count(count);
  const Measures measures = measures_of(kept);
  Replicates result;
  long_call(make_progress,
            [&] { result = permute_groups(problem, aligned, labels, count, seed, measures); });
  return tuple_of(std::move(result));
}

py::tuple find_classes(py::handle task, const Labels& labels, double settled, Index most_rounds,
                       py::handle make_progress) {
  const Problem problem = problem_of(task);
  check_labels(labels, problem.sample->values.rows);
  Classes found;
  long_call(make_progress, [&] { found = rebus(problem, labels, settled, most_rounds); });
  return py::make_tuple(found.labels, found.moved, tuple_of(found.outcome));
}

Source candidates_of(const Problem& problem, py::handle candidates) {
  const Source rows = plain_rows(candidates);
  if (rows.rows < 1 || rows.cols != problem.structure.blocks.count() ||
      !problem.sample->has_rows()) {
    throw py::value_error("expected rows, and a sparsity for each block");
  }
  return rows;
}

using EquationTuple = std::tuple<Index, std::vector<Index>, std::vector<Index>>;

Equation equation_of(const EquationTuple& given, Index constructs) {
  const auto& [target, required, candidates] = given;
  const auto known = [&](Index q) { return q >= 0 && q < constructs; };
  if (!known(target) || !std::ranges::all_of(required, known) ||
      !std::ranges::all_of(candidates, known) || std::ssize(candidates) > kMostCandidates) {
    throw py::value_error("an equation is out of range");
  }
  return {target, required, candidates};
}

py::list rank_subsets(py::handle correlations, double n, const EquationTuple& given, Index most) {
  const Matrix matrix = copy_of(view(correlations, Vector::refused));
  if (matrix.rows != matrix.cols || most < 1) throw py::value_error("expected a square matrix");
  const Equation equation = equation_of(given, matrix.rows);
  std::vector<Subset> best;
  long_call(py::none(), [&] { best = best_subsets(matrix, n, equation, most); });
  py::list out;
  for (const auto [bic, chosen] : best) out.append(py::make_tuple(bic, chosen));
  return out;
}

py::array choose_subsets(py::handle pairs, Index constructs, double n,
                         const std::vector<EquationTuple>& given, py::handle make_progress) {
  const Source rows = plain_rows(pairs);
  if (constructs < 2 || rows.rows != constructs * (constructs - 1) / 2) {
    throw py::value_error("expected a row for each pair of constructs");
  }
  std::vector<Equation> equations;
  for (const EquationTuple& one : given) equations.push_back(equation_of(one, constructs));
  Matrix out;
  long_call(make_progress, [&] { out = choose_in_resamples(rows, constructs, n, equations); });
  return adopt(std::move(out));
}

}  // namespace

void bind_studies(py::module_& module) {
  module.attr("most_candidates") = kMostCandidates;
  module.def("fit_groups", &fit_groups);
  module.def("resample_groups", &run_groups);
  module.def("permute_groups", &permute);
  module.def("bootstrap_counts", [](const Labels& labels, std::uint64_t seed, Index resample) {
    check_labels(labels, std::ssize(labels));
    std::vector<double> counts(labels.size());
    bootstrap_plan(labels, seed)(resample, counts.data());
    return vector_of(counts);
  });
  module.def("residuals", [](py::handle task) {
    const Problem problem = problem_of(task);
    Matrix out;
    long_call(py::none(), [&] { out = residuals(problem); });
    return adopt(std::move(out));
  });
  module.def("rebus", &find_classes);
  module.def("permute_blocks", [](py::handle task, py::handle candidates, Index count,
                                  std::uint64_t seed, py::handle make_progress) {
    const Problem problem = problem_of(task);
    const Source rows = candidates_of(problem, candidates);
    check_count(count);
    if (problem.earlier) throw py::value_error("a later stage's blocks cannot be permuted");
    Matrix out;
    long_call(make_progress, [&] { out = permute_blocks(problem, rows, count, seed); });
    return adopt(std::move(out));
  });
  module.def("cross_validate_sparsity", [](py::handle task, py::handle candidates,
                                           const Labels& labels, py::handle make_progress) {
    Problem problem = problem_of(task);
    const Source rows = candidates_of(problem, candidates);
    Matrix out;
    long_call(make_progress, [&] { out = cross_validate_sparsity(problem, rows, labels); });
    return adopt(std::move(out));
  });
  module.def("best_subsets", &rank_subsets);
  module.def("choose_subsets", &choose_subsets);
}

}  // namespace latentfit::path
