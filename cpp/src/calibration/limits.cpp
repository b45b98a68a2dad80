#include "calibration/limits.hpp"

#include <cmath>

#include "linalg/gram.hpp"
#include "support/distributions.hpp"

namespace latentfit {
namespace {

double order_statistic(Row values, Index rank) {
  std::nth_element(values.begin(), values.begin() + rank, values.end());
  return values[rank];
}

double median(const Row& values) { return order_statistic(values, values.size() / 2); }

double variance(const Row& values) {
  return (values - values.mean()).square().sum() / double(values.size() - 1);
}

}  // namespace

// The cube root of a sum of squares is close to normal (Wilson and Hilferty), so a new one stays
// below a prediction limit on that scale. Gross values are drawn in first, or they would hide
// themselves and every later outlier.
double prediction_limit(const Row& squares, double tail, double samples) {
  const Row roots = squares.unaryExpr([](double x) { return std::cbrt(x); });
  const double middle = median(roots), spread = 1.4826 * median((roots - middle).abs());
  const Row drawn_in = spread > 0 ? Row(roots.min(middle + 6 * spread)) : roots;
  const double reach =
      t_quantile(tail, samples - 1) * std::sqrt(variance(drawn_in) * (1 + 1 / samples));
  return std::pow(drawn_in.mean() + reach, 3);
}

namespace {

// Real spectra have heavier tails than that. So the limits are widened together until they pass the
// share of held-out samples that a new one's rank calls for, gross outliers apart.
double widening(Span held_out, const double* limits, double alpha) {
  Row worst = Row::Zero(held_out.cols);
  for (Index k = kHeldT2; k < kHeldResiduals; ++k)
    worst = worst.max(array(held_out, k) / limits[k]);
  const Index ordinary = (worst < 10).count();
  const Index rank = Index(std::round((1 - alpha) * double(ordinary + 1)));
  if (rank < 1) return 1;
  return std::max(1.0, order_statistic(worst, std::min(rank, ordinary) - 1));
}

double jackson_mudholkar(const Matrix& residuals, double alpha) {
  const Source tall =
      residuals.rows >= residuals.cols ? source(residuals) : source(residuals).transposed();
  const Matrix covariance = gram(tall, tall.rows, nullptr, {}), squared(tall.cols, tall.cols);
  // In units of the first moment, which keeps the third from overflowing.
  const double trace = array(covariance).matrix().trace();
  array(covariance) /= trace;
  multiply(source(covariance), source(covariance), squared);
  const double second = array(squared).matrix().trace(),
               third = (array(squared) * array(covariance)).sum();
  const double h = std::max(0.001, 1 - 2 * third / (3 * second * second));
  const double base = 1 + normal_quantile(alpha) * h * std::sqrt(2 * second) + second * h * (h - 1);
  return trace / double(residuals.rows - 1) * std::pow(base, 1 / h);
}

// The degrees of freedom of the scaled chi-square with the values' mean and variance.
double moment_df(const Row& values) {
  const double spread = variance(values / values.mean());
  return spread > 1e-9 ? 2 / spread : 1;
}

void classical_limits(LimitMethod method, const Model& model, const Source& x, Limits& limits) {
  const double n = double(x.rows), a = double(model.components()), alpha = limits.alpha;
  const XDiagnostics fitted = diagnose_x(model, x, method == LimitMethod::jackson_mudholkar);
  const Row q = array(fitted.distance, 0), t2 = (n - 1) * array(fitted.leverage, 0);
  limits.t2 = a * (n - 1) / (n - a) * f_quantile(alpha, a, n - a);
  if (method == LimitMethod::jackson_mudholkar) {
    limits.q = jackson_mudholkar(fitted.residuals, alpha);
  } else if (method == LimitMethod::chi_square) {
    limits.q = chi_square_quantile(alpha, std::max(1.0, std::floor(moment_df(q)))) * q.mean() /
               moment_df(q);
  } else {
    const auto df = [](const Row& values) {
      return std::clamp(std::round(moment_df(values)), 1.0, 250.0);
    };
    const double total = chi_square_quantile(alpha, df(q) + df(t2));
    limits.t2 = total * t2.mean() / df(t2);
    limits.q = total * q.mean() / df(q);
    limits.combined = true;
  }
}

}  // namespace

Limits find_limits(LimitMethod method, double alpha, Span held_out, Index samples,
                   const Model& model, const Source& x) {
  // With as many components as channels, Q is rounding alone, and must not raise alarms.
  const Row size = (model.x[Columns::kMean].abs() * 1e-3 + model.x[Columns::kDeviation]) /
                   model.x[Columns::kDivisor];
  const double floors[] = {1e-12, 1e-20 * size.square().sum(), 1e-12};
  double each[kHeldResiduals];
  for (Index k = kHeldT2; k < kHeldResiduals; ++k) {
    each[k] = std::max(floors[k], prediction_limit(array(held_out, k), alpha / 3, double(samples)));
  }
  const double wider = widening(held_out, each, alpha);
  Limits limits{wider * each[kHeldT2], wider * each[kHeldQ], wider * each[kHeldNeighbor]};
  limits.alpha = alpha;
  if (method != LimitMethod::cross_validated) classical_limits(method, model, x, limits);
  limits.q = std::max(floors[kHeldQ], limits.q);
  return limits;
}

void find_clipping_limits(const Recipe& recipe, const Source& x, Limits& limits) {
  const Matrix counts(3, x.rows);
  for_each_row(x, 32.0 * double(x.cols), [&] {
    return [&, scratch = recipe.make_scratch()](Index i, const Source& row) {
      Screening found;
      counts(2, i) = kernels().extent(recipe.apply(row, scratch, &found), recipe.output().size());
      counts(0, i) = double(found.clipping.top);
      counts(1, i) = double(found.clipping.bottom);
    };
  });
  // Rounded readings tie by chance, so allow three times the usual. A wholly flat spectrum is
  // flagged unless such spectra are usual.
  const Index rank = Index(0.99 * double(x.rows - 1) + 0.5);
  const auto limit = [&](Index side) {
    const double usual = order_statistic(array(counts, side), rank);
    return std::max(usual, std::min(3 * usual + 1, std::max(2.0, double(x.cols - 1))));
  };
  limits.top = limit(0);
  limits.bottom = limit(1);
  // Derivatives and baselines turn a flat or straight spectrum into one near the origin, which may
  // lie well within the other limits.
  limits.flat = array(counts, 2).minCoeff() / 4;
}

}  // namespace latentfit
