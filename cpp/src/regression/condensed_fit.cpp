#include "regression/condensed_fit.hpp"

#include <cmath>
#include <numeric>

#include "regression/cross_validate.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

// One set, relative to the first part's shift.
Condensed stack(std::span<const Condensed* const> parts) {
  const Index width = parts[0]->rows.cols;
  Index rows = 0;
  for (const Condensed* part : parts) {
    part->check(width);
    if (part->count == 0)
      refuse(parts.size() > 1 ? "a fold has no rows; use fewer folds" : "there are no rows");
    rows += part->rows.rows;
  }
  Condensed all{Matrix(rows, width), Matrix(1, rows), Matrix::zeros(Condensed::kRows, width),
                Matrix(0, width)};
  const auto shift = array(all.columns, Condensed::kShift) =
      array(parts[0]->columns, Condensed::kShift);
  Index first = 0;
  for (const Condensed* part : parts) {
    const Index size = part->rows.rows;
    array(all.rows.row_range(first, size)) =
        array(part->rows).rowwise() + Row(array(part->columns, Condensed::kShift) - shift);
    array(all.weights.col_range(first, size)) = array(part->weights);
    array(all.columns, Condensed::kNoise) += array(part->columns, Condensed::kNoise);
    all.noise = stacked(all.noise, source(part->noise));
    all.count += part->count;
    first += size;
  }
  // A column that varies by a few units in its last place is a constant that was rounded.
  const Matrix squares = Matrix::zeros(1, width);
  kernels().add_squares(all.weights.data, source(all.rows), squares.data);
  const Row rounding = 16 * array(all.weights).sum() * (kEpsilon * shift).square();
  array(all.rows).rowwise() *= Row((array(squares, 0) <= rounding).select(0.0, Row::Ones(width)));
  return all;
}

// Noise D in X'X moves the predictions by sum_a t_a u_a'D b / t_a't_a, for coefficients b. The
// condensed rows' own rounding acts on the residuals, in proportion to each column's length.
Index count_reliable(const Model& model, const Condensed& data) {
  const Index d = model.x.size(), m = model.y.size();
  const auto noise = array(data.columns, Condensed::kNoise);
  // In original units and weights, whatever the model's are.
  const double weight = array(data.weights).sum();
  const double reweighted = weight / std::max(weight, double(data.count));
  const auto noise_along = [&](const Row& u) {
    double sum = (u.square() * noise.head(d)).sum();
    for (Index i = 0; i < data.noise.rows; ++i)
      sum += std::pow((array(data.noise, i).head(d) * u).sum(), 2);
    return sum;
  };
  const Matrix b = Matrix::zeros(m, d);
  double gain = 0, rounding = 0;
  for (Index a = 0; a < model.components(); ++a) {
    const Row u = array(model.rotations, a) / model.x[Columns::kDivisor];
    const double tt = reweighted * model.score_squares(0, a);
    gain += 3 * std::sqrt(noise_along(u) / tt);
    rounding +=
        3 * kEpsilon * std::sqrt(weight * (u * model.x[Columns::kDeviation]).square().sum() / tt);
    if (rounding > 5 * kAcceptedError) return a;
    for (Index k = 0; k < m; ++k) {
      array(b, k) += model.y_loadings(a, k) * model.y[Columns::kDivisor][k] * u;
      const double size = std::sqrt(noise_along(array(b, k)) + noise[d + k]);
      const double spread = model.y[Columns::kDeviation][k] * std::sqrt(weight);
      if (spread > 0 && gain * size > kAcceptedError * spread) return a;
    }
  }
  return model.components();
}

void add_to_mean(const Columns& columns, const Row& shift) {
  const Row offset = columns[Columns::kMean];
  columns[Columns::kMean] += shift;
  columns[Columns::kMeanResidue] += (shift - columns[Columns::kMean]) + offset;
}

}  // namespace

CondensedFit fit_condensed(std::span<const Condensed* const> parts, Index variables,
                           const Options& options, bool validated) {
  if (parts.empty() || variables < 1 || variables >= parts[0]->rows.cols)
    refuse("there is nothing to fit");
  const Condensed all = stack(parts);
  const Index m = all.rows.cols - variables;
  component_count(options, all.count, variables, false);
  // Relative weights act as if their mean were 1, over the original rows; see variance_divisor.
  const Row given = array(all.weights, 0);
  const Row weights = given * std::max(1.0, double(all.count) / given.sum());
  const Data data{source(all.rows.col_range(0, variables)),
                  source(all.rows.col_range(variables, m)), weights.data()};

  CondensedFit result{fit(data, options), 0, {}, {}};
  Model& model = result.fit.model;
  const bool is_raw = all.rows.rows == all.count && !array(all.columns, Condensed::kNoise).any();
  result.reliable = is_raw ? model.components() : count_reliable(model, all);
  add_to_mean(model.x, array(all.columns, Condensed::kShift).head(variables));
  add_to_mean(model.y, array(all.columns, Condensed::kShift).tail(m));
  model.scores = Matrix(model.components(), 0);
  model.row_weights = Matrix();
  if (!validated) return result;

  std::vector<Index> rows(std::size_t(all.rows.rows));
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Fold> folds;
  Rows rest = rows;
  for (const Condensed* part : parts) {
    const Rows own = rest.first(std::size_t(part->rows.rows));
    folds.push_back({own, own, std::ssize(folds)});
    rest = rest.subspan(own.size());
  }
  CrossValidation validation = Validator(data, options, folds).run();
  result.errors = pooled_errors(source(validation.predictions), data.y, given.data());
  result.errors->rows = all.count;
  result.fold_components = std::move(validation.fold_components);
  return result;
}

}  // namespace latentfit
