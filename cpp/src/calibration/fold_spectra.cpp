#include "calibration/fold_spectra.hpp"

namespace latentfit {

FoldSpectra::FoldSpectra(const Source& x, const Axis& axis, std::span<const StepSpec> steps,
                         Selector select)
    : learning_(std::ranges::find_if(steps, &StepSpec::learns), steps.end()),
      select_(std::move(select)) {
  const Recipe fixed(axis, {steps.begin(), steps.end() - std::ssize(learning_)});
  axis_ = fixed.output();
  shared = fixed.transform(x);
}

void FoldSpectra::for_each(std::span<const Fold> folds, const char* name,
                           const Visit& visit) const {
  const Stage stage(name, std::ssize(folds));
  const double work = 100.0 * double(shared.rows * shared.cols) * double(folds.size());
  parallel_for(std::ssize(folds), work, [&](Index f) {
    const Fold& fold = folds[std::size_t(f)];
    const Source before = source(shared);
    const Matrix weights(1, shared.rows);
    write_weights({before, {}}, fold, weights.data);
    const Matrix own =
        differ() ? Recipe(axis_, learning_, before, weights.data, select_).transform(before)
                 : Matrix();
    visit(fold, differ() ? source(own) : before, weights.data);
    stage.advance(1);
  });
}

CrossValidation FoldSpectra::validate(const Source& y, const Options& options,
                                      std::span<const Fold> folds, Layers layers) const {
  CrossValidation result(options.components, y.rows, y.cols, folds, std::move(layers));
  const auto run = [&](const Source& x, std::span<const Fold> some, const Collector& collect) {
    Options own = options;
    own.components = std::min(options.components, x.cols);
    Validator({x, y}, own, some, {.layered = true}).run(collect);
  };
  if (!differ()) {
    run(source(shared), folds, result.collector());
    return result;
  }
  for_each(folds, "cross-validating", [&](const Fold& fold, const Source& x, const double*) {
    const Fold alone{fold.left_out, fold.predicted};
    run(x, {&alone, 1}, [&](const Problem& problem, const Fold&, Components& found) {
      return result.collect(problem, fold, found);
    });
  });
  return result;
}

}  // namespace latentfit
