// Steps that make one instrument's spectra look like another's: direct standardisation, which is a
// map of low rank, and its piecewise form, which is banded. They are learnt elsewhere.
#include "linalg/products.hpp"
#include "preprocess/step.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

struct LowRank final : Step {
  Matrix basis, images;
  double limit = 0;

  Span project(const double* in, Span spare) const {
    const Span along = as_row(spare.data, basis.rows);
    kernels().multiply(row_major(in, 1, basis.cols, basis.cols), source(basis).transposed(), along,
                       Write::assign);
    return along;
  }
  void apply(double* in, double* out, Span spare) const override {
    kernels().multiply(source(project(in, spare)), source(images), as_row(out, images.cols),
                       Write::assign);
  }
  // What lies outside the span of the standards never reaches the model's Q.
  double misfit(const double* in, Span spare) const override {
    if (limit == 0) return 0;
    const Span left = as_row(spare.row(1), basis.cols);
    std::copy_n(in, left.cols, left.data);
    kernels().multiply(source(project(in, spare)), source(basis), left, Write::subtract);
    return kernels().weighted_square(left.data, nullptr, left.cols) / limit;
  }
};

struct Banded final : Step {
  Matrix rows;  // the offsets, then the weights of the neighbours from left to right

  void apply(double* in, double* out, Span) const override {
    const Index size = rows.cols, half = rows.rows / 2 - 1;
    std::copy_n(rows.data, size, out);
    for (Index step = -half; step <= half; ++step) {
      const Index first = std::max<Index>(0, -step), count = size - std::abs(step);
      Row::Map(out + first, count) +=
          array(rows.row(1 + half + step) + first, count) * array(in + first + step, count);
    }
  }
};

Matrix rows_of(Parameters numbers, Index rows, Index channels) {
  if (std::ssize(numbers) != rows * channels)
    refuse("it was not learnt on spectra of ", channels, " channels");
  return copy_of(row_major(numbers.data(), rows, channels, channels));
}

}  // namespace

std::unique_ptr<Step> make_low_rank(Parameters parameters, const Axis& input) {
  if (parameters.size() < 2 || parameters[1] < 0) refuse("it needs a rank and a limit");
  const Index rank = whole_number(parameters[0], "the rank", 1, input.size());
  const Matrix both = rows_of(parameters.subspan(2), 2 * rank, input.size());
  auto step = std::make_unique<LowRank>();
  step->limit = parameters[1];
  step->basis = copy_of(source(both.row_range(0, rank)));
  step->images = copy_of(source(both.row_range(rank, rank)));
  return step;
}

std::unique_ptr<Step> make_banded(Parameters parameters, const Axis& input) {
  const Index half = whole_number(parameters[0], "the half window", 0, input.size() - 1);
  auto step = std::make_unique<Banded>();
  step->rows = rows_of(parameters.subspan(1), 2 * half + 2, input.size());
  return step;
}

}  // namespace latentfit
