#include "regression/extraction.hpp"

#include <utility>

#include "regression/pls_components.hpp"
#include "regression/principal_components.hpp"

namespace latentfit {

std::unique_ptr<Components> make_components(Method method, const Problem& problem, Index capacity,
                                            RotationError rotation, Span latest) {
  if (method == Method::pls)
    return std::make_unique<PlsComponents>(problem, capacity, rotation, latest);
  return std::make_unique<PrincipalComponents>(problem, capacity, rotation);
}

void extract(const Operator& product, std::span<const std::unique_ptr<Components>> folds,
             Block block, const Stage& stage, Span scores) {
  const Index capacity = folds[0]->capacity(), lanes = std::ssize(folds);
  const double work = 8.0 * double(lanes * capacity * block.u.cols);
  const auto any_running = [&] { return std::ranges::any_of(folds, &Components::is_running); };
  Index reported = 0;
  const auto report = [&](Index steps) {
    stage.advance(lanes * (steps - std::exchange(reported, steps)));
  };
  for (Index step = 0; any_running(); ++step) {
    parallel_for(lanes, work, [&](Index f) { folds[std::size_t(f)]->propose(block.u.row(f)); });
    if (!any_running()) break;
    if (scores.data) block.scores = scores.row_range(step, 1);
    block.step = step;
    product.apply(block);
    parallel_for(lanes, work, [&](Index f) {
      folds[std::size_t(f)]->absorb(block.h.row(f), block.rounding[f]);
    });
    if (scores.data) folds[0]->observe(block.scores);
    // Counting is too dear for the quickest steps, which take well under a microsecond.
    if (!product.is_quick() || step % 32 == 31) report(std::min(step + 1, capacity));
  }
  report(capacity);
}

Route extract_whole(Method method, const Problem& problem, Route route,
                    const std::unique_ptr<Components>& found, Span scores) {
  const Matrix vectors(2, problem.variables());
  const Fold whole;
  for (;;) {
    const bool is_last = route.product == Product::deflation;
    const auto product = make_operator(route.product, problem, {&whole, 1}, found->capacity());
    const Stage stage("fitting", found->capacity());
    found->start(nullptr);
    if (is_last && method == Method::pls) {
      static_cast<PlsComponents&>(*found).deflate(scores, stage);
      return route;
    }
    // Each step of PLS is a component, so its scores come with the products.
    const bool scored = method == Method::pls && product->gives_scores();
    double rounding = 0;
    extract(*product, {&found, 1},
            {{&whole, 1}, vectors.row_range(0, 1), vectors.row_range(1, 1), &rounding, {}}, stage,
            scored ? scores : Span{});
    if (!scored) {
      multiply(found->directions(), problem.data.x.transposed(), scores.row_range(0, found->count));
    }
    found->finish_scores(scores);
    // The weighted spread of the scores says nothing of how far out the light rows lie.
    Row reach;
    if (problem.data.weights) {
      reach = array(scores.row_range(0, found->count)).abs().rowwise().maxCoeff().transpose();
    }
    if (is_last || found->error(reach.data()) <= kAcceptedError) return route;
    route = {route.is_stable() ? Product::deflation : Product::data};
  }
}

}  // namespace latentfit
