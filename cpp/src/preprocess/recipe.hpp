// Preprocessing steps in order, with all that they have learnt. A Recipe never changes once made,
// and its copies share their steps.
#pragma once

#include <functional>

#include "linalg/products.hpp"
#include "preprocess/step.hpp"

namespace latentfit {

inline constexpr Index kMaxSteps = 32;

// Turns a step that selects into the channels that it keeps of those spectra.
using Selector =
    std::function<StepSpec(const StepSpec&, const Source& spectra, const double* weights)>;

// What a spectrum shows on its way through the steps.
struct Screening {
  Plateaus clipping{};  // of the readings, after any leading ranges and absorbance
  double misfit = 0;    // the largest of the steps'
};

class Recipe {
 public:
  // Steps that learn do so from the rows of x whose weight is not 0; `weights` may be null. Throws
  // std::invalid_argument if a step does not suit its input.
  Recipe(Axis input, std::vector<StepSpec> specs, const Source& x = {},
         const double* weights = nullptr, const Selector& select = nullptr);

  const Axis& input() const { return input_; }
  const Axis& output() const { return steps_.empty() ? input_ : steps_.back()->axis; }
  const std::vector<StepSpec>& specs() const { return specs_; }  // none of them learns any more
  const Step& step(std::size_t number) const { return *steps_[number]; }

  // Memory for one thread's calls of apply().
  Matrix make_scratch() const { return Matrix(5, widest_); }
  // Transforms x, a single row, and returns the result, which lives in the scratch.
  double* apply(const Source& x, Span scratch, Screening* screening = nullptr) const;

  // Returns the first row whose result is not finite, or -1.
  Index transform(const Source& x, Span out) const;
  // Throws std::invalid_argument, naming the row and the cause, if a result is not finite.
  Matrix transform(const Source& x) const;
  [[noreturn]] void refuse_row(const Source& x, Index row) const;

 private:
  Axis input_;
  std::vector<StepSpec> specs_;
  std::vector<std::shared_ptr<const Step>> steps_;
  Index widest_;
};

// Shares the rows of x among the threads. make_task() is called once per batch of rows, and returns
// what is then called with each row's number and the row. `work` is the multiply-adds per row.
template <class MakeTask>
void for_each_row(const Source& x, double work, const MakeTask& make_task) {
  const Index step = std::clamp<Index>(Index(4e6 / work), 8, 256);
  parallel_ranges(x.rows, step, work * double(x.rows), [&](Index first, Index count) {
    auto task = make_task();
    // Column-major rows are gathered a few at a time, to use whole cache lines.
    constexpr Index group = 32;
    const Matrix gathered = x.is_row_major() ? Matrix() : Matrix(group, x.cols);
    for (Index i = 0; i < count; ++i) {
      if (gathered.data && i % group == 0) {
        load(x, x.rows, first + i, gathered.row_range(0, std::min(group, count - i)));
      }
      task(first + i,
           gathered.data ? source(gathered.row_range(i % group, 1)) : x.row_range(first + i, 1));
    }
  });
}

}  // namespace latentfit
