#include "regression/routes.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <stdexcept>

#include "kernels/kernels.hpp"

namespace latentfit {
namespace {

constexpr std::array kProducts{Product::data, Product::deflation,  Product::factor,
                               Product::gram, Product::fold_grams, Product::tridiagonal};
constexpr std::array kNames{"data", "deflation", "factor", "gram", "fold grams", "tridiagonal"};
constexpr double kNever = std::numeric_limits<double>::infinity();

// Costs are in multiply-adds at the speed of a large matrix product. bench/routes.py checks them.

// Of reading one element of a matrix of this many, which depends on the cache that holds it.
double reading(double elements) {
  const double at_widest = elements < 1e5 ? 3 : elements < 4e6 ? 5 : elements < 8e6 ? 12 : 26;
  return std::max(1.5, at_widest * double(kernels().lanes) / 8);
}

// Of the products of a matrix of this many elements with `folds` vectors, taken in blocks.
double products(double elements, double per_element, double folds, double block) {
  return folds / block * (elements * std::max(per_element * block, reading(elements)) + 4000);
}

double gram(double n, double d) { return n * d * (0.57 * d + 40) + 60 * d * d + 4000 * d; }

double cost(Product product, const Workload& work) {
  const double n = double(work.rows), d = double(work.variables), a = double(work.steps());
  const double m = double(work.responses), folds = double(work.folds * work.repeats);
  const double left_out = double(work.left_out * work.repeats),
               block = double(block_size(product, work));
  const bool is_fit = work.left_out == 0;
  const double steps = folds * a * (d * (50 + a * (m > 1 ? 6 + 1.5 * m : 3) + m * m) + 6000);
  const double downdates = a * left_out * d * 6;
  const bool rescored = is_fit && work.method == Method::pls;
  const double scoring = rescored ? n * d * std::max(1.3 * a, reading(n * d)) : 0;
  // A fit may add a quarter of X, and cross-validation no square matrix of the longer side.
  const bool square_fits = is_fit ? d * d <= std::max(n * d / 8, 2e5) && d <= n : d <= n + 32;
  switch (product) {
    case Product::data: return steps + a * products(n * d, block > 1 ? 3.4 : 7, folds, block);
    case Product::deflation: return kNever;
    case Product::factor:
      // Eigen's QR cannot be interrupted, so it has to be short.
      if (is_fit || 2 * d > n || d > 1500) return kNever;
      return steps + downdates + n * d * (6 * d + 200) + a * products(d * d, 3, folds, block);
    case Product::gram:
      if (!square_fits) return kNever;
      return steps + downdates + scoring + gram(n, d) + a * products(d * d, 1.1, folds, block);
    case Product::fold_grams:
      if (is_fit || double(work.folds) * d > n) return kNever;
      return steps + gram(n, d) + double(work.folds) * 120 * d * d +
             a * products(d * d, 1, folds, 1);
    case Product::tridiagonal:
      if (is_fit || !square_fits) return kNever;
      return steps + downdates + gram(n, d) + n * d * (1.6 * d + 300) +
             d * d * (0.4 * d * reading(d * d / 2) + 500) + folds * a * d * 40;
  }
  return kNever;
}

double cost(Route route, Workload work) {
  if (!route.compressed) return cost(route.product, work);
  if (work.variables <= work.rows) return kNever;
  const double n = double(work.rows), compressing = gram(double(work.variables), n) +
                                                    30 * n * double(work.variables) +
                                                    n * n * (0.3 * n + 300);
  work.variables = work.rows + kLine;
  return compressing + cost(route.product, work);
}

}  // namespace

std::string Route::name() const {
  return (compressed ? "compressed " : "") + std::string(kNames[std::size_t(product)]);
}

Route Route::named(std::string_view name) {
  for (const bool compressed : {false, true}) {
    for (const Product product : kProducts) {
      if (const Route route{product, compressed}; route.name() == name) return route;
    }
  }
  throw std::invalid_argument("there is no route named '" + std::string(name) + "'");
}

bool is_possible(Route route, const Workload& work) {
  const bool rotates = route.compressed || route.product == Product::tridiagonal;
  // Scaling differs from fold to fold and does not commute with a rotation, and a fit's vectors
  // are wanted in the original coordinates.
  if (rotates && (work.scaled || work.vectors || work.left_out == 0)) return false;
  if (work.reweighted) return route.product <= Product::deflation;
  return route.product != Product::fold_grams || (work.disjoint && work.left_out > 0);
}

Route cheapest_route(const Workload& work, bool stable_only) {
  Route best;
  double lowest = kNever;
  for (const bool compressed : {false, true}) {
    for (const Product product : kProducts) {
      const Route route{product, compressed};
      if (!is_possible(route, work) || (stable_only && !route.is_stable())) continue;
      if (const double price = cost(route, work); price < lowest) {
        lowest = price;
        best = route;
      }
    }
  }
  return best;
}

Index block_size(Product product, const Workload& work) {
  // These share nothing between folds, and one fold's vectors stay in the nearest cache.
  if (product == Product::tridiagonal || product == Product::fold_grams) return 1;
  const Index history =
      work.steps() * (work.responses > 1 || work.vectors ? 3 : 1) + 2 * work.responses + 10;
  const Index extra =
      product == Product::data ? work.rows : work.left_out / work.folds * work.variables;
  const Index per_fold = history * work.variables + extra;
  // Eight folds fill a register tile. More only help to hide the reading of a large operator.
  const Index size = work.variables * (product == Product::data ? work.rows : work.variables);
  const Index wanted = size < 100'000 ? 8 : size < 500'000 ? 16 : 24;
  Index allowed = std::clamp<Index>(std::max<Index>(size / 2, 1 << 21) / per_fold, 1, wanted);
  if (allowed > 4) allowed = (allowed + 4) / 8 * 8;
  // One block if that nearly fits, and otherwise blocks of even size.
  if (work.folds <= allowed * 3 / 2) return size < 100'000 ? ceil_div(work.folds, 2) : work.folds;
  return work.folds > 8 * allowed
             ? allowed
             : ceil_div(work.folds, round_up(ceil_div(work.folds, allowed), 2));
}

}  // namespace latentfit
