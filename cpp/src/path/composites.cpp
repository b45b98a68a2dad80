#include "path/composites.hpp"

#include <cmath>

namespace latentfit::path {
namespace {

// Weights oppose each other if their score's variance is this much below the sum of its parts'.
constexpr double kOpposed = 100;

}  // namespace

Composites::Composites(Blocks layout)
    : blocks(std::move(layout)),
      weights(1, blocks.indicators()),
      products(blocks.count(), blocks.indicators()),
      covariances(blocks.count(), blocks.count()),
      spare_(4, blocks.indicators()) {}

Outcome Composites::reset(Span matrix, const double* start, const Rule* rules) {
  matrix_ = matrix;
  array(weights) = 0;
  array(covariances) = 1;
  double* w = spare_.row(1);
  for (Index q = 0; q < blocks.count(); ++q) {
    const Index size = blocks.size(q);
    const double tau = rules ? rules[q].tau : 0;
    for (Index j = 0; j < size; ++j) w[j] = start ? start[blocks.first(q) + j] : 1;
    // Indicators that cancel, such as a full set of dummies, start from one of them instead.
    for (Index j = 0; assign(q, w, tau) < 0; ++j) {
      if (j == size) return {Status::exhausted_block, q};
      std::fill_n(w, size, 0.0);
      w[j] = 1;
    }
  }
  return {};
}

double Composites::assign(Index q, const double* w, double tau, bool rescale) {
  const Index first = blocks.first(q), size = blocks.size(q);
  double* __restrict fresh = spare_.data;
  combine_rows(w, matrix_.row_range(first, size), fresh);
  double variance = 0, length = 0, uncancelled = 0;
  for (Index j = 0; j < size; ++j) {
    variance += w[j] * fresh[first + j];
    length += w[j] * w[j];
    uncancelled += w[j] * w[j] * matrix_(first + j, first + j);
  }
  if (!(variance > 64 * kEpsilon * uncancelled)) return -1;

  const double factor = rescale ? 1 / std::sqrt(tau * length + (1 - tau) * variance) : 1;
  double* __restrict step = spare_.row(2);
  double change = 0;
  for (Index j = first; j < first + size; ++j) {
    const double weight = factor * w[j - first];
    step[j] = weight - weights(0, j);
    change = std::max(change, square(step[j]) * matrix_(j, j));
    weights(0, j) = weight;
  }
  double* __restrict product = products.row(q);
  for (Index j = 0; j < products.cols; ++j) product[j] = factor * fresh[j];
  for (Index k = 0; k < blocks.count(); ++k) {
    covariances(q, k) = covariances(k, q) =
        dot(product + blocks.first(k), weights_of(k), blocks.size(k));
  }
  change = std::sqrt(change / covariances(q, q));
  if (uncancelled <= kOpposed * variance) return change;

  // Large opposed weights, as on spectra, never settle: rounding moves them along directions that
  // hardly move the score. So the score's own change counts, as far as it exceeds rounding.
  const double gain = uncancelled / variance;
  combine_rows(step + first, own_matrix(q), spare_.row(3));
  const double moved = std::abs(dot(step + first, spare_.row(3), size)) / covariances(q, q);
  return std::max(0.0, std::sqrt(moved) - 64 * kEpsilon * gain);
}

void Composites::covariances_with(Index q, Rows among, const double* e, double* c) const {
  const Span own = blocks.columns(products, q);
  for (Index j = 0; j < own.cols; ++j) {
    double sum = 0;
    for (const Index k : among) sum += e[k] * own(k, j);
    c[j] = sum;
  }
}

bool Composites::is_unrelated(Index q, Rows among) const {
  return blocks.size(q) > 1 && std::ranges::all_of(among, [&](Index k) {
           return square(covariances(q, k)) <=
                  square(kCollinear) * covariances(q, q) * covariances(k, k);
         });
}

}  // namespace latentfit::path
