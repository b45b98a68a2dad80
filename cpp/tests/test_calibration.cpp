// Search, selection, transfer and classes, on spectra where the right answer is planted.
#include <algorithm>

#include "calibration/calibrate.hpp"
#include "calibration/search.hpp"
#include "calibration/selection.hpp"
#include "calibration/transfer.hpp"
#include "runtime/model_file.hpp"
#include "samples.hpp"

using namespace latentfit;

namespace {

constexpr Index n = 120, p = 91, peak = 40;
const Axis axis = Axis::of(Axis::numbered(p).values);
const Interleaved each(n, n), five(n, 5);

Matrix predictions(const Calibration& calibration, Span x) {
  Matrix values(x.rows, calibration.response_count());
  calibration.predict(source(x), values);
  return values;
}

std::shared_ptr<Calibration> calibrated(Span x, Span y) {
  CalibrationOptions options;
  options.components = 2;
  return calibrate(source(x), source(y), axis, each.labels, {}, options).calibration;
}

void test_search(const Data& data) {
  const StepSpec smooth{StepKind::savitzky_golay, {5, 2, 0}};
  const std::vector<StepSpec> candidates[] = {
      {smooth, {StepKind::ranges, {0, 20}}}, {smooth, {StepKind::ranges, {30, 50}}}, {}};
  const Options options{4, Scaling::none};
  const Search found =
      search(data, axis, candidates, each.labels, five.labels, options, Rule::minimum);
  check((array(found.scores, 1) < 0.01 * array(found.scores, 0)).all(), "the range with the peak");
  check(near(found.predictions, copy_of(data.y), 0.05), "the outer predictions");
  const Matrix plain = Validator(data, options, five.folds).run().predictions;
  const Matrix squares = pooled_errors(source(plain), data.y, nullptr).squares;
  check(std::abs(found.squares(2, 3) / squares(4, 0) - 1) < 1e-9, "a candidate's PRESS");
}

void test_selection(const Data& data) {
  const Selector select = make_selector(data.y, each.labels, {4, Scaling::none});
  for (const StepSpec& step :
       {StepSpec{StepKind::select_vip, {1}}, StepSpec{StepKind::select_jackknife, {0.01}},
        StepSpec{StepKind::select_intervals, {7, 2}}}) {
    const auto kept = Recipe(axis, {step}, data.x, nullptr, select).output().values;
    check(std::count(kept.begin(), kept.end(), peak) == 1 && kept.size() < p / 2, "selection");
  }
}

void test_transfer(Span x, Span y) {
  const auto primary = calibrated(x, y);
  const Matrix other(n, p);
  array(other) = 1.2 * array(x) + 0.3;
  // A window of all its components undoes any gain and offset exactly.
  const StepSpec step = learn_piecewise(source(other), source(x), axis, 1, 3);
  const Calibration moved =
      transferred(*primary, axis, {step}, {source(other), source(x), source(x)});
  check(near(predictions(moved, other), predictions(*primary, x)), "transfer");
  check(near(predictions(*from_bytes(to_bytes(moved)), other), predictions(moved, other), 0),
        "its model file");
}

void test_classes(Span x, Span y) {
  const Matrix indicators(n, 2), expected(n, 2);
  array(indicators).col(0) = (array(y).col(0) > 0).cast<double>();
  array(indicators).col(1) = 1 - array(indicators).col(0);
  const auto regression = calibrated(x, indicators);
  // With W = I, centres at the indicators and equal priors, the log odds are y_0 - y_1.
  const double table[] = {1, 0, 0, 1, 1, 0, 0, 1, std::log(0.5), std::log(0.5), 9, 9};
  const Calibration classifier = regression->classifying(Discriminant(row_major(table, 6, 2, 2)));
  const Matrix values = predictions(*regression, x);
  array(expected).col(0) = 1 / (1 + (array(values).col(1) - array(values).col(0)).exp());
  array(expected).col(1) = 1 - array(expected).col(0);
  check(near(predictions(classifier, x), expected), "probabilities");
}

}  // namespace

int main() {
  set_num_threads(4);
  const Matrix x = noise(n, p), y = noise(n, 1);
  for (Index j = 0; j < p; ++j) {
    const double height = std::exp(-double((j - peak) * (j - peak)) / 20);
    array(x).col(j) = 1 + 0.01 * array(x).col(j) + height * array(y).col(0);
  }
  test_search({source(x), source(y)});
  test_selection({source(x), source(y)});
  test_transfer(x, y);
  test_classes(x, y);
  return summary();
}
