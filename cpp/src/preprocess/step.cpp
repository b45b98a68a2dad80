#include "preprocess/step.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/refuse.hpp"

namespace latentfit {

std::unique_ptr<Step> make_step(const StepSpec& spec, const Axis& input) {
  struct Entry {
    const char* name;
    int parameters;  // or -1 for one or more
    std::unique_ptr<Step> (*make)(Parameters, const Axis&);
  };
  static constexpr std::array<Entry, 13> kinds{{
      {"Ranges", -1, make_ranges},
      {"Resample", -1, make_resample},
      {"Absorbance", 1, make_absorbance},
      {"SNV", 0, make_snv},
      {"MSC or EMSC", -1, make_scatter},
      {"Detrend", 1, make_detrend},
      {"SavitzkyGolay", 3, make_savitzky_golay},
      {"GapSegment", 3, make_gap_segment},
      {"Normalize", 1, make_normalize},
      {"AsLS", 3, make_asls},
      {"Channels", -1, make_channels},
      {"DirectStandardization", -1, make_low_rank},
      {"PiecewiseStandardization", -1, make_banded},
  }};
  const std::size_t number = std::size_t(spec.kind) - 1;
  if (number >= kinds.size()) refuse("there is no preprocessing step of kind ", int(spec.kind));
  const Entry& kind = kinds[number];
  try {
    const Index given = std::ssize(spec.parameters);
    if (kind.parameters < 0 ? given == 0 : given != kind.parameters) {
      refuse(given, " is the wrong number of parameters");
    }
    if (!std::ranges::all_of(spec.parameters, [](double x) { return std::isfinite(x); })) {
      refuse("a parameter is NaN or infinite");
    }
    auto step = kind.make(spec.parameters, input);
    if (step->axis.size() == 0) step->axis = input;
    step->axis.is_given = input.is_given;
    return step;
  } catch (const std::invalid_argument& error) {
    refuse(kind.name, ": ", error.what());
  }
}

Index whole_number(double value, const char* name, Index low, Index high) {
  if (!(value >= double(low) && value <= double(high)) || value != std::floor(value)) {
    refuse(name, " must be a whole number from ", low, " to ", high, ", got ", value);
  }
  return Index(value);
}

}  // namespace latentfit
