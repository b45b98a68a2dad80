#include "regression/composites.hpp"

#include <cmath>
#include <numeric>
#include <stdexcept>

#include "regression/extraction.hpp"
#include "support/random.hpp"

namespace latentfit {

LeastSquares least_squares(const Source& covariates, const Source& composites, const Source& y,
                           bool choose) {
  const Index n = y.rows, fixed = 1 + covariates.cols, all = fixed + composites.cols;
  if (covariates.rows != n || composites.rows != n || y.cols != 1 || n <= all) {
    throw std::invalid_argument("the regression needs more rows than terms");
  }
  // Columns are shifted by their first row, so that an offset does not look like dependence.
  const Matrix design(n, all + 1), first = Matrix::zeros(1, all + 1);
  Index column = 1;
  for (const Source* part : {&covariates, &composites, &y}) {
    load(*part, n, 0, first.col_range(column, part->cols));
    load(part->shifted(first.data + column), n, 0, design.col_range(column, part->cols));
    column += part->cols;
  }
  array(design).col(0) = 1;
  const Matrix r = triangular_factor(source(design), nullptr);

  LeastSquares result;
  for (Index j = 0; j < all; ++j) {
    if (std::abs(r(j, j)) > 1e-11 * std::sqrt(array(r).col(j).square().sum())) continue;
    result.dependent = j;
    return result;
  }
  // The last column of R holds y's part along each term in turn, and then its residual's length.
  result.residual_squares = Matrix(1, composites.cols + 1);
  const auto mean_square = [&](Index a) {
    return result.residual_squares(0, a) / double(n - fixed - a);
  };
  for (Index a = 0; a <= composites.cols; ++a) {
    result.residual_squares(0, a) = array(r).col(all).tail(all + 1 - fixed - a).square().sum();
  }
  Index& used = result.composites = choose ? std::min<Index>(1, composites.cols) : composites.cols;
  while (used < composites.cols && mean_square(used + 1) < mean_square(used)) ++used;

  const Index terms = fixed + used;
  const Matrix inverse = Matrix::zeros(terms, terms);
  for (Index i = terms; i-- > 0;) {
    inverse(i, i) = 1;
    if (const Index later = terms - i - 1; later > 0) {
      multiply(source(r.row_range(i, 1).col_range(i + 1, later)),
               source(inverse.row_range(i + 1, later)), inverse.row_range(i, 1), Write::subtract);
    }
    array(inverse, i) /= r(i, i);
  }
  // Undoing the shift changes only the intercept.
  for (Index j = 1; j < terms; ++j) array(inverse, 0) -= first(0, j) * array(inverse, j);
  result.estimates = Matrix(2, terms);
  for (Index j = 0; j < terms; ++j) {
    result.estimates(0, j) = (array(inverse, j) * array(r).col(all).head(terms).transpose()).sum();
    result.estimates(1, j) = std::sqrt(mean_square(used) * array(inverse, j).square().sum());
  }
  result.estimates(0, 0) += first(0, all);
  return result;
}

Matrix permuted_t(const Data& data, const Options& options, const Source& covariates, bool choose,
                  Index permutations, std::uint64_t seed) {
  const Problem problem(data, options.scaling);
  const Index n = problem.rows(), count = component_count(options, problem);
  const Route route = first_route(options, whole_fit(Method::pls, problem, count));
  const Matrix y = copy_of(problem.data.y.transposed()), fitted(1, n);
  const LeastSquares null =
      least_squares(covariates, covariates.col_range(0, 0), source(y).transposed(), false);
  if (null.dependent >= 0) throw std::invalid_argument("the covariates are collinear");
  array(fitted) = null.estimates(0, 0);
  if (covariates.cols > 0) {
    multiply(source(null.estimates.row_range(0, 1).col_range(1, covariates.cols)),
             covariates.transposed(), fitted, Write::add);
  }

  Matrix result = Matrix::zeros(permutations + 1, count);
  const Stage stage("permuting", result.rows);
  parallel_for(result.rows, kParallelWork * double(permutations), [&](Index b) {
    std::vector<Index> order(static_cast<std::size_t>(n));
    std::iota(order.begin(), order.end(), 0);
    Random random(seed, b);
    if (b > 0) shuffle(order, random);
    const Matrix response(1, n), scores(count, n);
    array(response, 0) = array(fitted, 0) + (array(y, 0) - array(fitted, 0))(order);
    const Problem shuffled(problem, source(response).transposed());
    const auto found = make_components(Method::pls, shuffled, count);
    extract_whole(Method::pls, shuffled, route, found, scores);
    const LeastSquares fit =
        least_squares(covariates, source(scores.row_range(0, found->count)).transposed(),
                      shuffled.data.y, choose);
    for (Index a = 0, term = 1 + covariates.cols; a < fit.composites; ++a, ++term) {
      result(b, a) = std::abs(fit.estimates(0, term) / fit.estimates(1, term));
    }
    stage.advance(1);
  });
  return result;
}

}  // namespace latentfit
