// Steps that change a spectrum's scale: absorbance, SNV and normalisation.
#include <cmath>

#include "kernels/kernels.hpp"
#include "preprocess/step.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

constexpr double kUndefined = std::numeric_limits<double>::quiet_NaN();

struct Absorbance final : Step {
  double full_scale = 1;

  void apply(double* in, double* out, Span) const override {
    kernels().negative_log10(in, 1 / full_scale, out, axis.size());
  }
};

// (x - mean) / sd, where sd divides by the channels less one.
struct Snv final : Step {
  void apply(double* in, double* out, Span) const override {
    const Index size = axis.size();
    const double first = in[0], mean = first + (array(in, size) - first).sum() / double(size);
    auto centred = Row::Map(out, size);
    centred = array(in, size) - mean;
    const double sd = std::sqrt(kernels().weighted_square(out, nullptr, size) / double(size - 1));
    // A flat spectrum would turn its rounding errors into a plausible one.
    centred *= sd > 16 * kEpsilon * std::abs(mean) && std::isfinite(sd) ? 1 / sd : kUndefined;
  }
};

struct Normalize final : Step {
  Index order = 2;

  void apply(double* in, double* out, Span) const override {
    const auto x = array(in, axis.size());
    const double sum =
        order == 2 ? kernels().weighted_square(in, nullptr, x.size()) : x.abs().sum();
    const double norm = order == 2 ? std::sqrt(sum) : order == 1 ? sum : x.abs().maxCoeff();
    Row::Map(out, x.size()) = x * (sum > 0 && std::isfinite(sum) ? 1 / norm : kUndefined);
  }
};

}  // namespace

std::unique_ptr<Step> make_absorbance(Parameters parameters, const Axis&) {
  auto step = std::make_unique<Absorbance>();
  step->full_scale = parameters[0];
  if (!(step->full_scale > 0)) refuse("the full scale must be positive, got ", parameters[0]);
  return step;
}

std::unique_ptr<Step> make_snv(Parameters, const Axis& input) {
  if (input.size() < 2) refuse("it needs at least 2 channels, got 1 feature(s)");
  return std::make_unique<Snv>();
}

std::unique_ptr<Step> make_normalize(Parameters parameters, const Axis&) {
  auto step = std::make_unique<Normalize>();
  step->order = whole_number(parameters[0], "the norm", 0, 2);
  return step;
}

}  // namespace latentfit
