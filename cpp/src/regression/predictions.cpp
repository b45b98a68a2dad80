#include "regression/predictions.hpp"

namespace latentfit {

CrossValidation::CrossValidation(Index components, Index rows, Index responses,
                                 std::span<const Fold> folds, Layers layers)
    : predictions(components + 1, layers.count * rows * responses),
      fold_components(folds.size()),
      layers_(std::move(layers)),
      width_(rows * responses) {
  predictions.stride = predictions.cols;
  Index predicted = 0;
  for (const Fold& fold : folds) predicted += std::ssize(fold.predicted);
  if (predicted < layers_.count * rows)
    array(predictions) = std::numeric_limits<double>::quiet_NaN();
}

Collector CrossValidation::collector() {
  return [this](const Problem& problem, const Fold& fold, Components& found) {
    return collect(problem, fold, found);
  };
}

bool CrossValidation::collect(const Problem& problem, const Fold& fold, Components& found) {
  const Selection rows = fold.predicted;
  const Index m = problem.responses(), count = found.count;
  const Source directions = found.directions();
  BlockReader reader(problem.data.x, rows);
  const Matrix scores(count + 2, std::max(count, std::min(reader.height(), rows.count)));
  const Span sums = scores.row_range(count + 1, 1);
  double* reach = scores.row(count);
  std::fill_n(reach, count, 0.0);
  // In original units: the training mean, then each component's loading.
  const Matrix steps = Matrix::zeros(predictions.rows, m);
  for (Index k = 0; k < m; ++k) {
    steps(0, k) = problem.y_shift()[k] + found.y_vectors(kOffset, k);
    double left = found.y_vectors(kSquares, k);
    for (Index a = 0; a + 1 < steps.rows; ++a) {
      if (a < count) {
        const double step = steps(a + 1, k) = found.y_loadings(a, k) * found.y_unit(k);
        left -= step * found.score_squares(a) * step;
      }
      if (training_squares.data) training_squares(fold.id, a * m + k) = left;
    }
  }
  std::vector<Index> layered;
  for (Index i = 0; layers_.of && i < rows.count; ++i) {
    layered.push_back(layers_.of(fold, rows[i]) * problem.rows() + rows[i]);
  }
  const Index* places = layers_.of ? layered.data() : rows.list;
  reader.for_each(0, rows.count, [&](const Source& block, Index first, Index column) {
    const Span t = scores.row_range(0, count).col_range(0, block.rows);
    multiply(directions.col_range(column, block.cols), block.transposed(), t,
             column == 0 ? Write::assign : Write::add);
    if (column + block.cols < problem.variables()) return;
    found.finish_scores(t);
    for (Index a = 0; a < count; ++a) reach[a] = std::max(reach[a], array(t, a).abs().maxCoeff());
    for (Index k = 0; k < m; ++k) {
      auto sum = array(sums, 0).head(block.rows);
      sum = steps(0, k);
      for (Index a = 0; a < steps.rows; ++a) {
        if (a > 0 && a <= count) sum += steps(a, k) * array(t, a - 1);
        double* out = predictions.row(a) + k;
        for (Index i = 0; i < block.rows; ++i) out[places[first + i] * m] = sum[i];
      }
    }
  });
  fold_components[std::size_t(fold.id)] = count;
  return found.error(reach) <= kAcceptedError;
}

}  // namespace latentfit
