// The regression engine without Python. With all components PLS is least squares, which has closed
// forms. With fewer, each way to a result must agree with a plain fit.
#include "regression/condensed_fit.hpp"
#include "regression/missing.hpp"
#include "regression/permutation.hpp"
#include "regression/replicates.hpp"
#include "samples.hpp"

using namespace latentfit;

namespace {

constexpr Index n = 900, p = 12;
const Options few{3, Scaling::xy};

Matrix slopes(const Model& model) { return model.predictor(model.components()).coefficients; }

void test_least_squares(const Data& data) {
  const Index rows = data.x.rows;
  // An orthonormal basis of [X 1], by Gram-Schmidt, gives the fitted values and the leverages.
  const Matrix basis = stacked(copy_of(data.x.transposed()), source(Matrix::zeros(1, rows)));
  const Matrix y = copy_of(data.y.transposed());
  const Matrix fitted = Matrix::zeros(1, rows), leverage = Matrix::zeros(1, rows),
               left_out(1, rows);
  array(basis, p) = 1;
  for (Index j = 0; j <= p; ++j) {
    auto q = array(basis, j);
    for (Index k = 0; k < j; ++k) q -= (q * array(basis, k)).sum() * array(basis, k);
    q /= std::sqrt(q.square().sum());
    array(fitted, 0) += (q * array(y, 0)).sum() * q;
    array(leverage, 0) += q.square();
  }
  array(left_out) = array(y) - (array(y) - array(fitted)) / (1 - array(leverage));

  const Matrix found(1, rows);
  for (const Method method : {Method::pls, Method::principal}) {
    fit(data, {p, Scaling::xy, method}).model.predictor(p).apply(data.x, {found.data, rows, 1, 1});
    check(near(found, fitted), "fit");
  }
  const Interleaved each(rows, rows);
  for (const char* route : {"data", "deflation", "factor", "gram", "fold grams", "tridiagonal"}) {
    const Options options{p, Scaling::none, Method::pls, Route::named(route)};
    check(near(Validator(data, options, each.folds).run().predictions.row_range(p, 1), left_out),
          route);
  }
}

void test_wide_data() {
  const Matrix x = noise(45, 1003), y = noise(45, 2);
  const Interleaved nine(45, 9);
  const auto by = [&](const char* route) {
    const Options options{4, Scaling::none, Method::pls, Route::named(route)};
    return Validator({source(x), source(y)}, options, nine.folds).run().predictions;
  };
  const Matrix expected = by("deflation");
  for (const char* route : {"data", "compressed data", "compressed gram", "compressed tridiagonal"})
    check(near(by(route), expected), route);
}

void test_replicates(Data data) {
  const Interleaved each(n, n), ten(n, 10);
  std::vector<Rows> groups(each.rows.begin(), each.rows.end());
  const Matrix left = jackknife(data, few, ten.folds, false);
  const Matrix drawn = bootstrap(data, few, groups, 60, 7, false), weights(1, n);
  const Matrix press = permuted_press(data, few, ten.folds, {}, 20, 7);
  check((array(press).col(2).tail(20) > press(0, 2)).all(), "permuted responses fit worse");

  const Matrix ends = percentile_intervals(drawn, 0.9), whole = slopes(fit(data, few).model);
  check(ends(1, 0) < whole(0, 0) && whole(0, 0) < ends(2, 0), "an interval holds the estimate");

  write_weights(data, ten.folds[4], weights.data);
  data.weights = weights.data;
  check(near(left.row_range(4, 1).col_range(0, p), slopes(fit(data, few).model)), "jackknife");
  draw_resample(groups, 7, 59, weights);
  check(near(drawn.row_range(59, 1).col_range(0, p), slopes(fit(data, few).model)), "bootstrap");
}

void test_missing_values(const Data& data) {
  const Interleaved five(n, 5);
  const Matrix whole = slopes(fit(data, few).model), gaps = copy_of(data.x);
  check(near(slopes(fit_incomplete(data, few).model), whole), "NIPALS proper without gaps");
  check(near(validate_incomplete(data, few, five.folds).predictions,
             Validator(data, few, five.folds).run().predictions),
        "its folds");
  for (Index i = 0; i < n; i += 9) gaps(i, i % p) = std::nan("");
  const Model model = fit_incomplete({source(gaps), data.y}, few).model;
  check(near(slopes(model), whole, 0.05), "a few gaps change little");
  check(array(predict_incomplete(model, source(gaps), 3)).allFinite(), "rows with gaps");
}

void test_condensing(const Data& data) {
  const Interleaved three(n, 3);
  const Matrix predictions = Validator(data, few, three.folds).run().predictions;
  const Errors errors = pooled_errors(source(predictions), data.y, nullptr);
  for (const bool careful : {false, true}) {
    std::vector<Condensed> parts;
    for (const Rows rows : three.rows) {
      Condenser condenser(p, 1, careful);
      condenser.add(data, rows.first(100));
      condenser.add(data, rows.subspan(100));
      parts.push_back(condenser.finish());
    }
    const Condensed* const all[] = {&parts[0], &parts[1], &parts[2]};
    const CondensedFit found = fit_condensed(all, p, few, true);
    check(near(slopes(found.fit.model), slopes(fit(data, few).model)), "a condensed fit");
    check(near(found.errors->squares, errors.squares), "its errors");
  }
}

}  // namespace

int main() {
  set_num_threads(4);
  const Matrix x = noise(n, p), y = noise(n, 1);
  array(y) += array(x).col(0) - array(x).col(5);
  const Matrix columns = copy_of(source(x).transposed());
  for (const Source& layout : {source(x), source(columns).transposed()}) {
    const Data data{layout, source(y)};
    test_least_squares({data.x.row_range(0, 150), data.y.row_range(0, 150)});
    test_replicates(data);
    test_missing_values(data);
    test_condensing(data);
  }
  test_wide_data();
  return summary();
}
