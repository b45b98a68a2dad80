#include "regression/missing.hpp"

#include <atomic>
#include <cmath>
#include <utility>

#include "support/refuse.hpp"

namespace latentfit {
namespace {

// A copy of data, with zeros in its missing cells. Sums over the observed cells are then products,
// and their divisors are totals less the share of the missing ones.
class Table {
 public:
  explicit Table(Matrix copy) : values_(std::move(copy)) {
    for (Index i = 0; i < values_.rows; ++i) {
      for (Index j = 0; j < values_.cols; ++j) {
        if (std::isnan(values_(i, j))) gaps_.push_back({i, j});
      }
    }
    clear_gaps();
  }

  // Finds the columns' statistics from their observed cells, and applies them.
  Columns standardize(const Row& weights, bool scaled) {
    Columns columns{Matrix::zeros(Columns::kRows, values_.cols)};
    const Row ones = Row::Ones(values_.rows), positive = (weights > 0).cast<double>();
    const Row weight = observed(weights, &Cell::column), count = observed(positive, &Cell::column);
    for (const auto part : {Columns::kMean, Columns::kMeanResidue}) {
      columns[part] = on_scores(ones, weights);
      array(values_).rowwise() -= columns[part];
      clear_gaps();
    }
    const Row squares = column_squares(weights);
    for (Index j = 0; j < values_.cols; ++j) {
      const double rounding = kEpsilon * columns[Columns::kMean][j];
      const bool varies = count[j] > 1 && squares[j] > 4 * weight[j] * rounding * rounding;
      const double sd = varies ? std::sqrt(squares[j] / variance_divisor(weight[j], count[j])) : 0;
      columns[Columns::kDeviation][j] = sd;
      columns[Columns::kDivisor][j] = scaled && varies ? sd : 1;
    }
    scale(columns);
    return columns;
  }

  void standardize(const Columns& columns) {
    array(values_).rowwise() -= columns[Columns::kMean];
    array(values_).rowwise() -= columns[Columns::kMeanResidue];
    scale(columns);
  }

  // Each column's slope on t, and each row's on v.
  Row on_scores(const Row& t, const Row& weights) const {
    const Row weighted = t * weights;
    return slopes(weighted, source(values_), observed(weighted * t, &Cell::column));
  }
  Row on_direction(const Row& v) const {
    return slopes(v, source(values_).transposed(), observed(v.square(), &Cell::row));
  }

  void deflate(const Row& t, const Row& loading) {
    parallel_ranges(values_.rows, 64, 8.0 * double(values_.rows * values_.cols),
                    [&](Index first, Index count) {
                      for (Index i = first; i < first + count; ++i)
                        array(values_, i) -= t[i] * loading;
                    });
    clear_gaps();
  }

  Row column(Index j) const { return array(values_).col(j).transpose(); }
  Row column_squares(const Row& weights) const {
    const Matrix squares = Matrix::zeros(1, values_.cols);
    kernels().add_squares(weights.data(), source(values_), squares.data);
    return array(squares, 0);
  }
  // The first row without an observed cell, or -1.
  Index empty_row() const {
    Index row = 0;
    return observed(Row::Ones(values_.cols), &Cell::row).minCoeff(&row) > 0 ? -1 : row;
  }

 private:
  struct Cell {
    Index row, column;
  };

  void clear_gaps() {
    for (const auto [i, j] : gaps_) values_(i, j) = 0;
  }

  void scale(const Columns& columns) {
    array(values_).rowwise() *= columns.factors();
    clear_gaps();
  }

  // For each row or column, the sum of `terms` over its observed cells; 0 if that is rounding.
  Row observed(const Row& terms, Index Cell::* per) const {
    const bool by_row = per == &Cell::row;
    const double total = terms.sum();
    Row sums = Row::Constant(by_row ? values_.rows : values_.cols, total);
    for (const Cell& gap : gaps_) sums[gap.*per] -= terms[by_row ? gap.column : gap.row];
    return (sums > 1e-11 * total).select(sums, 0.0);
  }

  static Row slopes(const Row& v, const Source& data, const Row& divisors) {
    Row sums(data.cols);
    multiply(row_major(v.data(), 1, v.size(), v.size()), data, as_row(sums.data(), sums.size()));
    return (divisors > 0).select(sums / divisors, 0.0);
  }

  Matrix values_;
  std::vector<Cell> gaps_;
};

Table checked_table(const Source& x) {
  require_finite(x, "X", true);
  Table table(copy_of(x));
  if (const Index row = table.empty_row(); row >= 0)
    refuse("X has no value at all at row ", row, " (counting from 0)");
  return table;
}

// `weights` has one for each row.
IncompleteFit extract(Table e, Table f, const Row& weights, Scaling scaling, Index asked) {
  IncompleteFit result{{}, asked, {}};
  Model& model = result.model;
  model.x = e.standardize(weights, scaling != Scaling::none);
  model.y = f.standardize(weights, scaling == Scaling::xy);
  const Index n = weights.size(), d = model.x.size(), m = model.y.size(),
              usable = (weights > 0).count();
  model.degrees_of_freedom = variance_divisor(weights.sum(), double(usable));
  for (Matrix* vectors : {&model.weights, &model.rotations, &model.loadings})
    *vectors = Matrix(asked, d);
  model.y_loadings = Matrix(asked, m);
  model.scores = Matrix(asked, n);
  model.score_squares = Matrix(1, asked);

  const double rounding = 4 * kEpsilon * (std::sqrt(double(n)) + std::sqrt(double(d)));
  const Row x_squares = e.column_squares(weights), y_squares = f.column_squares(weights);
  const auto length = [&](const Row& t) { return std::sqrt((weights * t.square()).sum()); };
  const Stage stage("fitting", asked);
  Index a = 0;
  for (; a < std::min(asked, usable - 1); ++a, stage.advance(1)) {
    const Row left = f.column_squares(weights);
    if (!(left > rounding * rounding * y_squares).any()) break;
    const Index lead = leading_response(left);
    Row u = f.column(lead), t = Row::Zero(n), w, q;
    Index iterations = 0;
    for (bool settled = false; !settled && ++iterations < kMostIterations; checkpoint()) {
      w = e.on_scores(u / length(u), weights).matrix().stableNormalized();
      const Row earlier = std::exchange(t, e.on_direction(w));
      q = f.on_scores(t, weights);
      u = f.on_direction(q.matrix().stableNormalized());
      settled = m == 1 || !(length(t - earlier) > 1e-11 * length(t));
    }
    const double noise = rounding * std::sqrt((w.square() * x_squares).sum()), size = length(t);
    if (!(size > noise) || !(q.abs() * size * size > noise * left.sqrt()).any()) break;
    const Row p = e.on_scores(t, weights);
    e.deflate(t, p);
    f.deflate(t, q);

    const double sign = q[lead] < 0 ? -1 : 1;
    array(model.rotations, a) = array(model.weights, a) = sign * w;
    for (Index b = 0; b < a; ++b) {
      array(model.rotations, a) -=
          sign * (array(model.loadings, b) * w).sum() * array(model.rotations, b);
    }
    array(model.loadings, a) = sign * p;
    array(model.y_loadings, a) = sign * q;
    array(model.scores, a) = sign * t;
    model.score_squares(0, a) = size * size;
    result.iterations.push_back(iterations);
  }
  model.keep(a);
  return result;
}

Matrix scores_of(const Model& model, Table e, Index rows, Index count) {
  e.standardize(model.x);
  Matrix scores(rows, std::min(count, model.components()));
  for (Index a = 0; a < scores.cols; ++a) {
    const Row t = e.on_direction(array(model.weights, a));
    e.deflate(t, array(model.loadings, a));
    array(scores).col(a) = t.transpose();
  }
  return scores;
}

// Calls visit(count, predictions) for each count from 0 to `most`.
template <class Visit>
void accumulate(const Model& model, const Matrix& scores, Index most, const Visit& visit) {
  Matrix sums(scores.rows, model.y.size());
  array(sums).rowwise() = model.y[Columns::kMean] + model.y[Columns::kMeanResidue];
  for (Index a = 0; a <= most; ++a) {
    for (Index i = 0; a > 0 && a <= scores.cols && i < sums.rows; ++i) {
      array(sums, i) +=
          scores(i, a - 1) * array(model.y_loadings, a - 1) * model.y[Columns::kDivisor];
    }
    visit(a, sums);
  }
}

Row weights_of(const Data& data, const Fold& fold) {
  Row weights(data.x.rows);
  write_weights(data, fold, weights.data());
  return weights;
}

// Checks the data, and returns the component count that `options` stands for.
Index prepare(const Data& data, const Options& options) {
  check_shapes(data);
  require_finite(data.y, "y", true);
  if (const Index k = Table(copy_of(data.y.transposed())).empty_row(); k >= 0) {
    refuse("column ", k, " of y has no value at all");
  }
  return component_count(options, (weights_of(data, {}) > 0).count(), data.x.cols, data.weights);
}

}  // namespace

IncompleteFit fit_incomplete(const Data& data, const Options& options) {
  const Index asked = prepare(data, options);
  IncompleteFit result = extract(checked_table(data.x), Table(copy_of(data.y)),
                                 weights_of(data, {}), options.scaling, asked);
  if (data.weights) result.model.row_weights = copy_of(row_major(data.weights, 1, data.x.rows, 0));
  return result;
}

Matrix incomplete_scores(const Model& model, const Source& x, Index count) {
  if (x.cols != model.x.size()) refuse("X does not have the model's columns");
  return scores_of(model, checked_table(x), x.rows, count);
}

Matrix predict_incomplete(const Model& model, const Source& x, Index count) {
  const Matrix scores = incomplete_scores(model, x, count);
  Matrix result;
  accumulate(model, scores, scores.cols, [&](Index a, Matrix& sums) {
    if (a == scores.cols) result = std::move(sums);
  });
  return result;
}

CrossValidation validate_incomplete(const Data& data, const Options& options,
                                    std::span<const Fold> folds) {
  Index asked = prepare(data, options);
  const Index n = data.x.rows, m = data.y.cols,
              fewest = check_folds(n, data.weights, folds).fewest_rows;
  if (options.components == 0) asked = std::clamp<Index>(fewest - 1, 1, asked);
  checked_table(data.x);
  CrossValidation result(asked, n, m, folds);
  std::atomic<Index> unconverged = 0;
  const Stage stage("cross-validating", std::ssize(folds));
  parallel_for(std::ssize(folds), 50.0 * double(n * data.x.cols) * double(asked), [&](Index f) {
    const Fold& fold = folds[std::size_t(f)];
    const IncompleteFit fit = extract(Table(copy_of(data.x)), Table(copy_of(data.y)),
                                      weights_of(data, fold), options.scaling, asked);
    unconverged += std::ranges::count(fit.iterations, kMostIterations) > 0;
    result.fold_components[std::size_t(f)] = fit.model.components();
    stage.advance(1);
    if (fold.predicted.empty()) return;
    const Matrix scores = scores_of(fit.model, Table(copy_of(data.x, fold.predicted)),
                                    std::ssize(fold.predicted), asked);
    accumulate(fit.model, scores, asked, [&](Index a, const Matrix& sums) {
      for (Index i = 0; i < sums.rows; ++i) {
        std::copy_n(sums.row(i), m, result.predictions.row(a) + fold.predicted[std::size_t(i)] * m);
      }
    });
  });
  result.routes["unconverged"] = unconverged;
  return result;
}

}  // namespace latentfit
