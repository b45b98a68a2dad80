#include "regression/fit.hpp"

#include <cmath>
#include <stdexcept>

#include "regression/extraction.hpp"

namespace latentfit {
namespace {

Columns describe(const double* shift, const Matrix& statistics, double degrees_of_freedom,
                 bool scaled) {
  Columns columns{Matrix(Columns::kRows, statistics.cols)};
  const auto start = array(shift, statistics.cols);
  columns[Columns::kMean] = start + array(statistics, kOffset);
  columns[Columns::kMeanResidue] = (start - columns[Columns::kMean]) + array(statistics, kOffset);
  auto deviation = columns[Columns::kDeviation];
  deviation = (array(statistics, kSquares) * (1 / degrees_of_freedom)).sqrt();
  for (Index j = 0; j < columns.size(); ++j) {
    columns[Columns::kDivisor][j] = scaled && deviation[j] > 0 ? deviation[j] : 1;
  }
  return columns;
}

// Signs that follow the rule in fit.hpp.
Row signs_of(const Components& found) {
  Row signs(found.count);
  Row left = array(found.y_vectors, kSquares) * array(found.y_vectors, kScale).square();
  for (Index a = 0; a < found.count; ++a) {
    signs[a] = found.y_loadings(a, leading_response(left)) < 0 ? -1 : 1;
    left -= found.score_squares(a) * array(found.y_loadings, a).square();
  }
  return signs;
}

// A loading is orthogonal to all earlier weights. Its rounding error lies mostly along them, being
// the strong directions of X, so projecting them off removes it.
void clean_loadings(const Components& found) {
  if (found.count < 2) return;
  const Span loadings = found.loadings.row_range(0, found.count);
  const Source weights = source(found.weights.row_range(0, found.count));
  const Matrix along(found.count, found.count);
  multiply(source(loadings), weights.transposed(), along);
  for (Index a = 0; a < found.count; ++a) array(along, a).tail(found.count - a) = 0;
  multiply(source(along), weights, loadings, Write::subtract);
}

// Moves the components into a model, undoing the common unit of unscaled columns.
Model assemble(Method method, const Problem& problem, Components& found, Matrix scores) {
  const bool x_scaled = problem.scaling != Scaling::none, y_scaled = problem.scaling == Scaling::xy;
  const double x_unit = x_scaled ? 1 : array(found.x_vectors, kScale).maxCoeff();
  const double y_unit = y_scaled ? 1 : array(found.y_vectors, kScale).maxCoeff();
  const Row signs = method == Method::pls ? signs_of(found) : Row::Ones(found.count);
  if (method == Method::pls) clean_loadings(found);
  Model model{
      .x = describe(problem.x_shift(), found.x_vectors, found.degrees_of_freedom, x_scaled),
      .y = describe(problem.y_shift(), found.y_vectors, found.degrees_of_freedom, y_scaled),
      .weights = std::move(found.weights),
      .rotations = std::move(found.rotations),
      .loadings = std::move(found.loadings),
      .y_loadings = std::move(found.y_loadings),
      .scores = std::move(scores),
      .score_squares = Matrix(1, found.count),
      .row_weights = problem.data.weights
                         ? copy_of(row_major(problem.data.weights, 1, problem.rows(), 0))
                         : Matrix(),
      .degrees_of_freedom = found.degrees_of_freedom,
  };
  const double work = 16.0 * double(found.count * (problem.rows() + problem.variables()));
  parallel_for(found.count, work, [&](Index a) {
    array(model.rotations, a) *= signs[a] / x_unit * model.x[Columns::kDivisor];
    array(model.scores, a) *= signs[a] / x_unit;
    array(model.y_loadings, a) *= signs[a] * x_unit / y_unit;
    model.score_squares(0, a) = found.score_squares(a) / x_unit / x_unit;
    if (signs[a] > 0) return;
    array(model.weights, a) *= -1;
    array(model.loadings, a) *= -1;
  });
  model.keep(found.count);
  return model;
}

// The fewest principal components that explain the share; one more than there are if none do.
Index count_for_share(const Components& found, double share) {
  double missing =
      share * (1 - 1e-12) *
      (array(found.x_vectors, kSquares) * array(found.x_vectors, kScale).square()).sum();
  Index count = 0;
  while (count < found.count && missing > 0) missing -= found.score_squares(count++);
  return count + (missing > 0);
}

}  // namespace

Index leading_response(const Row& left) {
  const double largest = left.maxCoeff();
  Index k = 0;
  while (k + 1 < left.size() && left[k] < largest - 1e-9 * std::abs(largest)) ++k;
  return k;
}

Workload whole_fit(Method method, const Problem& problem, Index components) {
  return {method,
          problem.rows(),
          problem.variables(),
          problem.responses(),
          components,
          problem.scaling != Scaling::none,
          problem.rows()};
}

Index component_count(const Options& options, const Problem& problem) {
  return component_count(options, Index(problem.total.count()), problem.variables(),
                         problem.data.weights);
}

Index component_count(const Options& options, Index rows, Index variables, bool weighted) {
  if (rows < 2) {
    throw std::invalid_argument(std::string("fitting needs at least 2 samples, got 1 sample") +
                                (weighted ? " of positive weight" : ""));
  }
  const Index most = std::min(rows - 1, variables);
  if (options.components == 0) return std::min(most, kDefaultComponents);
  if (options.components < 0 || options.components > most) {
    throw std::invalid_argument(
        "n_components=" + std::to_string(options.components) + " is impossible with " +
        std::to_string(rows) + " samples and " + std::to_string(variables) +
        " feature(s): it must be between 1 and min(n_samples - 1, n_features) = " +
        std::to_string(most));
  }
  return options.components;
}

Route first_route(const Options& options, const Workload& work) {
  if (!options.route) return cheapest_route(work, false);
  if (!is_possible(*options.route, work)) {
    throw std::invalid_argument("the route '" + options.route->name() + "' cannot do this job");
  }
  return *options.route;
}

Fit fit(const Data& data, const Options& options) {
  const Problem problem(data, options.scaling);
  const Index most = std::min(Index(problem.total.count()) - 1, problem.variables());
  for (Index asked = component_count(options, problem);; asked = std::min(most, 3 * asked)) {
    Route route = first_route(options, whole_fit(options.method, problem, asked));
    const auto found = make_components(options.method, problem, asked);
    Matrix scores(asked, problem.rows());
    route = extract_whole(options.method, problem, route, found, scores);
    if (options.share > 0) {
      const Index enough = count_for_share(*found, options.share);
      if (enough > found->count && found->count == asked && asked < most) continue;
      asked = found->count = std::min(enough, found->count);
    }
    return {assemble(options.method, problem, *found, std::move(scores)), asked, route};
  }
}

}  // namespace latentfit
