#include "regression/errors.hpp"

#include <cmath>
#include <stdexcept>
#include <tuple>
#include <vector>

#include "support/distributions.hpp"
#include "support/refuse.hpp"

namespace latentfit {

Errors pooled_errors(const Source& predictions, const Source& y, const double* weights,
                     bool may_lack) {
  check_weights(weights, y.rows);
  const Index n = y.rows, m = y.cols, counts = predictions.rows;
  Errors errors{Matrix(counts, m), Matrix(counts, m), Matrix(1, m), Matrix(1, m)};
  std::vector<Index> rows;
  rows.reserve(std::size_t(n));
  for (Index i = 0; i < n; ++i) {
    if (std::isnan(predictions.row(0)[i * m]) || (weights && weights[i] == 0)) continue;
    rows.push_back(i);
  }
  errors.rows = std::ssize(rows);
  if (rows.empty()) throw std::invalid_argument("no predicted row has a positive weight");
  const Matrix observed = copy_of(y.transposed());

  // The weighted sum of difference(i), and of its square, over the rows that have response k.
  const auto add_up = [&](Index k, const auto& difference) {
    double sum = 0, squares = 0;
    for (const Index i : rows) {
      if (may_lack && std::isnan(observed(k, i))) continue;
      const double e = difference(i), weighted = weights ? weights[i] * e : e;
      sum += weighted;
      squares += weighted * e;
    }
    return std::pair{sum, squares};
  };
  parallel_for(counts, 40.0 * double(counts * n * m), [&](Index a) {
    for (Index k = 0; k < m; ++k) {
      std::tie(errors.sums(a, k), errors.squares(a, k)) =
          add_up(k, [&](Index i) { return predictions.row(a)[i * m + k] - observed(k, i); });
    }
  });
  for (Index k = 0; k < m; ++k) {
    errors.weight(0, k) = add_up(k, [](Index) { return 1.0; }).first;
    const auto first =
        std::ranges::find_if(rows, [&](Index i) { return !std::isnan(observed(k, i)); });
    if (first == rows.end() && may_lack)
      refuse("column ", k, " of y has no value in the predicted rows");
    double mean = first == rows.end() ? 0 : observed(k, *first);
    const auto deviation = [&](Index i) { return observed(k, i) - mean; };
    mean += add_up(k, deviation).first / errors.weight(0, k);
    errors.total_squares(0, k) = add_up(k, deviation).second;
  }
  if (!array(errors.total_squares).allFinite()) require_finite(y, "y");
  return errors;
}

Row equal_shares(const Errors& errors) {
  const auto total = array(errors.total_squares, 0);
  const Row spread = (total > 0).select(total, array(errors.squares, 0));
  return (spread > 0).select(spread.inverse(), 0.0);
}

Index choose_components(const Errors& errors, Rule rule, const Row& shares) {
  const auto press = [&](Index a) { return (array(errors.squares, a) * shares).sum(); };
  Index best = 1;
  for (Index a = 2; a < errors.squares.rows; ++a) {
    if (press(a) < press(best)) best = a;
  }
  if (rule == Rule::minimum) return best;
  const double n = double(errors.rows);
  const double ratio = rule == Rule::f_test ? f_quantile(0.25, n, n) : 1;
  for (Index a = 1; a < best; ++a) {
    const double scatter =
        press(a) - (array(errors.sums, a).square() * shares / array(errors.weight, 0)).sum();
    const double allowance =
        rule == Rule::f_test ? 0 : std::sqrt(std::max(scatter, 0.0) / std::max(n - 1, 1.0));
    if (std::sqrt(press(a)) - allowance <= std::sqrt(ratio * press(best))) return a;
  }
  return best;
}

}  // namespace latentfit
