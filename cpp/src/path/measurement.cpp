// The measures of an Assessment that concern the blocks: reliability, validity and model fit.
#include <cmath>

#include "path/assessment.hpp"
#include "path/consistent.hpp"
#include "path/gsca.hpp"

namespace latentfit::path {
namespace {

// Composite reliability, from the sum of `size` loadings and the sum of their squares.
double reliability(double sum, double squares, Index size) {
  return square(sum) / (square(sum) + double(size) - squares);
}

// Adds up term(i, j) over i in block q, for each j up to the end of block q.
template <class Term>
void sum_down(const Blocks& blocks, Index q, double* __restrict sums, const Term& term) {
  const Index end = blocks.first(q + 1);
  std::fill_n(sums, end, 0.0);
  for (Index i = blocks.first(q); i < end; ++i) {
    for (Index j = 0; j < end; ++j) sums[j] += term(i, j);
  }
}

double sum_over(const Blocks& blocks, Index q, const double* values) {
  double sum = 0;
  for (Index j = blocks.first(q); j < blocks.first(q + 1); ++j) sum += values[j];
  return sum;
}

}  // namespace

void Assessment::assess_blocks(const Fitter& fitter) {
  const Solution& solution = fitter.solution;
  const Index constructs = blocks_.count();
  double *weights = at(kWeights), *loadings = at(kLoadings), *cross = at(kCrossLoadings);
  double* pair = at(kCorrelations);
  for (Index q = 0; q < constructs; ++q) {
    const Index first = blocks_.first(q), size = blocks_.size(q);
    double sum = 0, squares = 0, closest = 0;
    for (Index j = first; j < first + size; ++j) {
      weights[j] = solution.weights(0, j) / fitter.covariance.unit(j);
      sum += loadings[j] = solution.cross(q, j);
      squares += square(loadings[j]);
      for (Index k = 0; k < constructs; ++k) *cross++ = solution.cross(k, j);
    }
    for (Index k = 0; k < constructs; ++k) {
      if (k < q) *pair++ = solution.correlations(q, k);
      if (k != q) closest = std::max(closest, std::abs(solution.correlations(q, k)));
    }
    const bool formative = problem_.options.rules[q].formative && size > 1;
    at(kCommunality)[q] = squares / double(size);
    at(kRhoA)[q] = formative ? kNaN : rho_a(&solution.weights(0, first), size);
    at(kRhoC)[q] = reliability(sum, squares, size);
    at(kFornellLarcker)[q] = std::sqrt(at(kCommunality)[q]) - closest;
  }
}

// Cronbach's alpha comes from the same sums.
void Assessment::assess_htmt(Span r) {
  double *sums = vectors_.row(0), *scales = vectors_.row(1), *out = at(kHtmt);
  for (Index q = 0; q < blocks_.count(); ++q) {
    const double size = double(blocks_.size(q));
    sum_down(blocks_, q, sums, [r](Index i, Index j) { return std::abs(r(i, j)); });
    const double within = size > 1 ? (sum_over(blocks_, q, sums) - size) / (size * (size - 1)) : 1;
    scales[q] = 1 / (size * std::sqrt(within));
    for (Index k = 0; k < q; ++k) *out++ = sum_over(blocks_, k, sums) * scales[q] * scales[k];
    const double total = array(blocks_.diagonal(r, q)).sum();
    at(kAlpha)[q] = size > 1 ? size / (size - 1) * (1 - size / total) : 1;
  }
}

void Assessment::assess_srmr(Span r, const Solution& solution) {
  const Span saturated = solution.correlations, estimated = structural_.implied(saturated);
  const double* loadings = at(kLoadings);
  double *by_saturated = vectors_.row(0), *by_estimated = vectors_.row(1);
  double within = 0, between[2] = {};
  for (Index q = 0; q < blocks_.count(); ++q) {
    const Index first = blocks_.first(q);
    for (Index k = 0; k < q; ++k) {
      for (Index j = blocks_.first(k); j < blocks_.first(k + 1); ++j) {
        by_saturated[j] = saturated(q, k) * loadings[j];
        by_estimated[j] = estimated(q, k) * loadings[j];
      }
    }
    for (Index i = first; i < blocks_.first(q + 1); ++i) {
      const auto observed = array(r.row(i), first);
      between[0] += (observed - loadings[i] * array(by_saturated, first)).square().sum();
      between[1] += (observed - loadings[i] * array(by_estimated, first)).square().sum();
      for (Index j = first; j < i; ++j) within += square(r(i, j) - loadings[i] * loadings[j]);
    }
  }
  const double cells = double(r.rows * (r.rows + 1) / 2);
  double* out = at(kSrmr);
  for (int i = 0; i < 2; ++i) {
    const bool defined = i == 0 || !structure_.paths.empty();
    out[i] = defined ? std::sqrt((between[i] + within) / cells) : kNaN;
    out[2 + i] = defined ? std::sqrt(between[i] / cells) : kNaN;
  }
  if (problem_.options.method == Method::gsca)
    out[4] = gsca_srmr(problem_, r, solution, structural_.coefficients.data());
}

void Assessment::assess_dimensions(Span r, Index q) {
  const Index size = blocks_.size(q);
  const Span own = blocks_.diagonal(r, q);
  LeadingEigenvalues& eigenvalues = eigenvalues_[q];
  eigenvalues.reset(own);
  const double first = at(kFirstEigenvalue)[q] = eigenvalues.next();
  const double loadings = std::sqrt(first) * array(eigenvalues.vector(), size).sum();
  at(kRhoDg)[q] = reliability(loadings, first, size);
  at(kSecondEigenvalue)[q] = size > 1 ? eigenvalues.next() : kNaN;
}

void Assessment::assess_inflation(Span r, Index q) {
  const Index size = blocks_.size(q);
  const Span own = blocks_.diagonal(r, q), inverse = corner(square_, size);
  double *inflation = at(kOuterVif) + blocks_.first(q), *variances = vectors_.row(0);
  array(inverse) = array(own);
  if (invert(inverse, variances)) {
    for (Index j = 0; j < size; ++j) inflation[j] = inverse(j, j);
    return;
  }
  // Only the indicators that take part in a dependence are inflated without bound.
  const Span axes = inverse;
  decompose(own, variances, axes);
  std::fill_n(inflation, size, 0.0);
  for (Index k = 0; k < size; ++k) {
    const bool collinear = !(variances[k] > 4 * kEpsilon * std::sqrt(double(size)) * variances[0]);
    const double factor = collinear ? std::numeric_limits<double>::infinity() : 1 / variances[k];
    for (Index j = 0; j < size; ++j) {
      const double share = square(axes(k, j));
      if (!collinear || share > kCollinear) inflation[j] += share * factor;
    }
  }
}

}  // namespace latentfit::path
