#include "calibration/selection.hpp"

#include <numeric>

#include "calibration/groups.hpp"
#include "regression/errors.hpp"
#include "regression/replicates.hpp"
#include "support/distributions.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

// Training rows, with their inner folds.
struct Inner {
  Matrix x, y;
  LabelledFolds scheme;
  Options options;

  Errors validate(const Source& columns) const {
    Options own = options;
    const Index fewest = check_folds(y.rows, nullptr, scheme.folds()).fewest_rows;
    own.components = std::max<Index>(1, std::min({options.components, fewest - 1, columns.cols}));
    return pooled_errors(
        source(Validator({columns, source(y)}, own, scheme.folds()).run().predictions), source(y),
        nullptr);
  }
  Options with_chosen_count() const {
    const Errors errors = validate(source(x));
    return {choose_components(errors, Rule::one_standard_error, equal_shares(errors)),
            options.scaling};
  }
  Data data() const { return {source(x), source(y)}; }
};

std::vector<double> at_least(const Row& merit, double lowest) {
  lowest = std::min(lowest, merit.maxCoeff());
  std::vector<double> kept;
  for (Index j = 0; j < merit.size(); ++j) {
    if (merit[j] >= lowest) kept.push_back(double(j));
  }
  return kept;
}

std::vector<double> by_vip(const Inner& inner, Parameters given) {
  if (given.size() != 1 || !(given[0] >= 0)) refuse("SelectVIP needs a threshold of at least 0");
  return at_least(array(fit(inner.data(), inner.with_chosen_count()).model.vip(), 0), given[0]);
}

// Martens's uncertainty test: a channel stays if its coefficient differs from 0 for any response.
std::vector<double> by_jackknife(const Inner& inner, Parameters given) {
  if (given.size() != 1 || !(given[0] > 0 && given[0] < 1))
    refuse("SelectJackknife needs an alpha between 0 and 1");
  const Options options = inner.with_chosen_count();
  const LinearMap map = fit(inner.data(), options).model.predictor(options.components);
  const Matrix errors =
      jackknife_errors(jackknife(inner.data(), options, inner.scheme.folds(), false));
  const Index p = inner.x.cols;
  Row t = Row::Zero(p);
  for (Index k = 0; k < inner.y.cols; ++k) {
    const auto error = array(errors.data + k * p, p);
    t = t.max((error > 0).select(array(map.coefficients, k).abs() / error, 0.0));
  }
  return at_least(t, t_quantile(given[0] / 2, double(inner.scheme.folds().size() - 1)));
}

// Adds the interval that lowers the error most, for as long as one lowers it.
std::vector<double> by_intervals(const Inner& inner, Parameters given) {
  if (given.size() != 2)
    refuse("SelectIntervals needs a number of intervals, and the most to keep");
  const Index p = inner.x.cols, count = std::min(p, whole_number(given[0], "n_intervals", 1, 1000));
  const Index most = std::min(count, whole_number(given[1], "max_kept", 1, 1000));
  const auto edge = [&](Index interval) { return interval * p / count; };
  Row kept = Row::Zero(p);
  double lowest = std::numeric_limits<double>::infinity();
  for (Index turn = 0; turn < most; ++turn) {
    Row press = Row::Constant(count, lowest);
    parallel_for(count, 200.0 * double(inner.x.rows * p), [&](Index interval) {
      if (kept[edge(interval)] > 0) return;
      const Matrix columns(inner.x.rows, Index(kept.sum()) + edge(interval + 1) - edge(interval));
      for (Index other = 0, place = 0; other < count; ++other) {
        if (other != interval && kept[edge(other)] == 0) continue;
        const Span part = inner.x.col_range(edge(other), edge(other + 1) - edge(other));
        array(columns.col_range(place, part.cols)) = array(part);
        place += part.cols;
      }
      const Errors errors = inner.validate(source(columns));
      const Row shares = equal_shares(errors);
      press[interval] =
          (array(errors.squares, choose_components(errors, Rule::minimum, shares)) * shares).sum();
    });
    Index best = 0;
    if (!(press.minCoeff(&best) < lowest)) break;
    lowest = press[best];
    kept.segment(edge(best), edge(best + 1) - edge(best)) = 1;
  }
  return at_least(kept, 1);
}

}  // namespace

Selector make_selector(const Source& y, std::span<const Index> groups, const Options& options) {
  return [=](const StepSpec& spec, const Source& x, const double* weights) {
    if (y.rows != x.rows || std::ssize(groups) != x.rows)
      refuse("X has ", x.rows, " rows, and y and the groups must too");
    std::vector<Index> rows, ids;
    for (Index i = 0; i < x.rows; ++i) {
      if (weights && weights[i] == 0) continue;
      rows.push_back(i);
      ids.push_back(groups[std::size_t(i)]);
    }
    Matrix training = copy_of(x, rows);
    ids = link_rows(source(training.col_range(0, 0)), ids);
    if (std::ranges::max(ids) < 2)
      refuse("selecting variables needs at least 3 samples in each training set");
    const Inner inner{std::move(training), copy_of(y, rows),
                      LabelledFolds::interleaved(ids, kDefaultFolds), options};
    const auto choose = spec.kind == StepKind::select_vip         ? by_vip
                        : spec.kind == StepKind::select_jackknife ? by_jackknife
                                                                  : by_intervals;
    return StepSpec{StepKind::channels, choose(inner, spec.parameters)};
  };
}

}  // namespace latentfit
