// One preprocessing step, which acts on one spectrum at a time.
#pragma once

#include <memory>

#include "preprocess/axis.hpp"
#include "support/matrix.hpp"

namespace latentfit {

// These numbers are in model files and in the C interface.
enum class StepKind {
  ranges = 1,      // low, high, low, high, ...
  resample,        // the new axis
  absorbance,      // the reading of full transmission: 1 or 100
  snv,             // none
  scatter,         // polynomial order (0 is MSC), then the reference, which is learnt if left out
  detrend,         // polynomial order
  savitzky_golay,  // window, polynomial order, derivative
  gap_segment,     // derivative, gap, segment
  normalize,       // 1 or 2 for that norm, or 0 for the largest size
  asls,            // smoothness, asymmetry, most iterations
  channels,        // the numbers of those to keep, rising, from 0
  low_rank,  // rank r, the limit of the misfit or 0, r orthonormal spectra, and r images of them
  banded,    // half width h, an offset per channel, and 2h + 1 rows of a weight per channel
  // These learn from y, and become `channels`.
  select_vip,        // the lowest VIP to keep
  select_jackknife,  // the level of the test
  select_intervals,  // the number of intervals, and the most to keep
};

// All that defines a step, given the axis of its input.
struct StepSpec {
  StepKind kind;
  std::vector<double> parameters;

  bool selects() const {
    return kind >= StepKind::select_vip && kind <= StepKind::select_intervals;
  }
  bool learns() const { return selects() || (kind == StepKind::scatter && parameters.size() == 1); }
  bool operator==(const StepSpec&) const = default;
};

class Step {
 public:
  virtual ~Step() = default;

  // `in` and `out` are aligned and distinct, and `in` may be overwritten. `spare` is three more
  // such rows. A spectrum that the step is undefined for gives NaN. Nothing is allocated.
  virtual void apply(double* in, double* out, Span spare) const = 0;

  // Over its limit, how much of `in` the step would lose without trace. Above 1 is too much.
  virtual double misfit(const double* /*in*/, Span /*spare*/) const { return 0; }

  // For exports: the vectors that the step works with, if they cannot be found by probing it.
  virtual Span vectors() const { return {}; }

  Axis axis;  // of the output
};

// Throws std::invalid_argument if the parameters are wrong, or do not suit the axis.
std::unique_ptr<Step> make_step(const StepSpec& spec, const Axis& input);

// Used by make_step.
using Parameters = std::span<const double>;
std::unique_ptr<Step> make_ranges(Parameters, const Axis&);
std::unique_ptr<Step> make_resample(Parameters, const Axis&);
std::unique_ptr<Step> make_absorbance(Parameters, const Axis&);
std::unique_ptr<Step> make_snv(Parameters, const Axis&);
std::unique_ptr<Step> make_scatter(Parameters, const Axis&);
std::unique_ptr<Step> make_detrend(Parameters, const Axis&);
std::unique_ptr<Step> make_savitzky_golay(Parameters, const Axis&);
std::unique_ptr<Step> make_gap_segment(Parameters, const Axis&);
std::unique_ptr<Step> make_normalize(Parameters, const Axis&);
std::unique_ptr<Step> make_asls(Parameters, const Axis&);
std::unique_ptr<Step> make_channels(Parameters, const Axis&);
std::unique_ptr<Step> make_low_rank(Parameters, const Axis&);
std::unique_ptr<Step> make_banded(Parameters, const Axis&);

// Throws std::invalid_argument unless `value` is a whole number from `low` to `high`.
Index whole_number(double value, const char* name, Index low, Index high);

}  // namespace latentfit
