// Fits a model to all rows: PLS, with the result of NIPALS run to convergence, or regression on
// principal components.
#pragma once

#include "regression/model.hpp"
#include "regression/problem.hpp"
#include "regression/routes.hpp"

namespace latentfit {

struct Options {
  // 0 means as many as the data's shape allows, up to kDefaultComponents.
  Index components = 0;
  Scaling scaling = Scaling::xy;
  Method method = Method::pls;
  // For tests and benchmarks: the route to try first, in place of the cheapest.
  std::optional<Route> route = std::nullopt;
  // If positive, a fit takes the fewest components that explain this share of X.
  double share = 0;
};

inline constexpr Index kDefaultComponents = 10;

// The component count that `options` stands for. Throws std::invalid_argument if it is impossible.
Index component_count(const Options& options, const Problem& problem);
Index component_count(const Options& options, Index rows, Index variables, bool weighted);

// The response with the most variation `left`. Scaled ones tie at first, and the earliest wins.
Index leading_response(const Row& left);

Workload whole_fit(Method method, const Problem& problem, Index components);

// The route to try first. Throws std::invalid_argument if `options` names an impossible one.
Route first_route(const Options& options, const Workload& work);

struct Fit {
  Model model;  // with fewer components than `asked` if the data holds no more
  Index asked;
  Route route;
};

// A PLS component's sign makes q positive for the response with the most variation left. A
// principal component's makes its largest loading positive.
Fit fit(const Data& data, const Options& options);

}  // namespace latentfit
