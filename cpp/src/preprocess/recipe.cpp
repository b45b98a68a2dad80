#include "preprocess/recipe.hpp"

#include <cmath>
#include <mutex>

#include "support/refuse.hpp"

namespace latentfit {

Recipe::Recipe(Axis input, std::vector<StepSpec> specs, const Source& x, const double* weights,
               const Selector& select)
    : input_(std::move(input)), widest_(input_.size()) {
  if (std::ssize(specs) > kMaxSteps)
    refuse("there may be at most ", kMaxSteps, " preprocessing steps");
  if (!std::ranges::is_sorted(specs, {}, &StepSpec::selects))
    refuse("steps that select variables must come last");
  for (StepSpec& spec : specs) {
    if (spec.selects()) {
      if (!select) refuse("selecting variables needs y");
      const Matrix so_far = transform(x);
      spec = select(spec, source(so_far), weights);
    } else if (spec.learns() && x.rows > 0) {
      // The reference is the mean of what the steps so far give.
      const Matrix so_far = steps_.empty() && x.cols == input_.size() ? Matrix() : transform(x);
      const Matrix shares(1, x.rows);
      for (Index i = 0; i < x.rows; ++i) shares(0, i) = !weights || weights[i] > 0;
      array(shares) /= array(shares).sum();
      spec.parameters.resize(std::size_t(1 + output().size()));
      const Span mean = as_row(spec.parameters.data() + 1, output().size());
      multiply(source(shares), so_far.data ? source(so_far) : x, mean);
      if (!array(mean).allFinite()) transform(x);
    }
    steps_.push_back(make_step(spec, output()));
    specs_.push_back(std::move(spec));
    widest_ = std::max(widest_, output().size());
  }
}

double* Recipe::apply(const Source& x, Span scratch, Screening* screening) const {
  Plateaus* clipping = screening ? &screening->clipping : nullptr;
  double *current = scratch.row(0), *other = scratch.row(1);
  kernels().load(x, nullptr, as_row(current, x.cols));
  for (std::size_t s = 0;; ++s) {
    const bool is_end = s == steps_.size();
    if (clipping && (is_end || (specs_[s].kind != StepKind::ranges &&
                                specs_[s].kind != StepKind::absorbance))) {
      *clipping = kernels().plateaus(current, s == 0 ? x.cols : steps_[s - 1]->axis.size());
      clipping = nullptr;
    }
    if (is_end) return current;
    if (screening)
      screening->misfit =
          std::max(screening->misfit, steps_[s]->misfit(current, scratch.row_range(2, 3)));
    steps_[s]->apply(current, other, scratch.row_range(2, 3));
    std::swap(current, other);
  }
}

Index Recipe::transform(const Source& x, Span out) const {
  if (x.cols != input_.size()) {
    refuse("X has ", x.cols, " features, but the preprocessing is expecting ", input_.size());
  }
  Index first_bad = x.rows;
  std::mutex guard;
  for_each_row(x, 16.0 * double(widest_ * (1 + std::ssize(steps_))), [&] {
    return [&, scratch = make_scratch()](Index i, const Source& row) {
      const double* result = apply(row, scratch);
      std::copy_n(result, out.cols, out.row(i));
      if (std::isfinite(kernels().weighted_square(result, nullptr, out.cols))) return;
      const std::lock_guard lock(guard);
      first_bad = std::min(first_bad, i);
    };
  });
  return first_bad < x.rows ? first_bad : -1;
}

Matrix Recipe::transform(const Source& x) const {
  Matrix out(x.rows, output().size());
  if (const Index row = transform(x, out); row >= 0) refuse_row(x, row);
  return out;
}

void Recipe::refuse_row(const Source& x, Index row) const {
  const Matrix values = copy_of(x.row_range(row, 1)), scratch = make_scratch();
  // A gap in a channel that no step uses is harmless, so fill the gaps one by one to find the
  // cause.
  const Matrix probe(1, x.cols);
  array(probe) = array(values).isFinite().select(array(values), 1.0);
  const auto fails = [&] {
    return !array(apply(source(probe), scratch), output().size()).allFinite();
  };
  for (Index j = 0; j < x.cols && !fails(); ++j) {
    while (j < x.cols && std::isfinite(values(0, j))) ++j;
    if (j == x.cols) break;
    probe(0, j) = values(0, j);
    if (!fails()) continue;
    refuse("X contains ", std::isnan(values(0, j)) ? "NaN" : "infinity", " at row ", row,
           ", column ", j, " (counting from 0)");
  }
  refuse("X cannot be preprocessed at row ", row,
         " (counting from 0): the spectrum is flat, empty or too large, ",
         "or is not positive where a logarithm is taken");
}

}  // namespace latentfit
