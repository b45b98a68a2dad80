// The cost model, which chooses among ways to the same result.
//
// It knows shapes and the vector width, and not the thread count, so neither do the results.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "support/views.hpp"

namespace latentfit {

// What stands for X (n x d) in u -> X'X u, and the multiply-adds of one product.
enum class Product {
  data,         // X itself: 2 n d, and nothing to prepare
  deflation,    // NIPALS proper, on a copy of X. The last resort, for one fold at a time
  factor,       // its triangular factor, less the left-out rows: 2 d d
  gram,         // X'X, less the left-out rows: d d
  fold_grams,   // each fold's own X'X, for a few large folds: d d
  tridiagonal,  // X'X in coordinates that make it tridiagonal: a few times d
};

struct Route {
  Product product = Product::data;
  bool compressed = false;  // wide data is first brought to about as many columns as rows

  // Whether the error grows with the condition number only, and not with its square.
  bool is_stable() const { return !compressed && product <= Product::factor; }
  std::string name() const;  // such as "gram" or "compressed gram"
  // Throws std::invalid_argument for an unknown name.
  static Route named(std::string_view name);
};

enum class Method { pls, principal };

struct Workload {
  Method method;
  Index rows, variables, responses, components;
  bool scaled;
  Index fewest_rows;     // in a training set
  Index folds = 1;       // 1, with nothing left out, for a fit
  Index left_out = 0;    // summed over the folds
  bool disjoint = true;  // no row is left out twice
  Index repeats = 1;     // runs of all folds, with different responses
  bool vectors = false;  // each fold's weights and rotations are wanted, and not only predictions
  bool reweighted = false;  // the folds have row weights of their own

  // Products with the data that a fold will take, roughly.
  Index steps() const {
    const Index rank = rows < variables ? rows : variables, usual = 10 + 4 * components;
    return method == Method::pls ? components : usual < rank ? usual : rank;
  }
};

// Whether the route gives the right answer at all. The cost model also keeps to memory limits.
bool is_possible(Route route, const Workload& work);

Route cheapest_route(const Workload& work, bool stable_only);

// How many folds advance together.
Index block_size(Product product, const Workload& work);

}  // namespace latentfit
