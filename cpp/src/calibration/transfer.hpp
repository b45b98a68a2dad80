// Moves a calibration from its primary instrument to a secondary one, by standards that were
// measured on both.
#pragma once

#include "runtime/calibration.hpp"

namespace latentfit {

// Piecewise direct standardisation: each primary channel is a PLS regression on the secondary ones
// within `half` of it, in the same segment of the axis.
StepSpec learn_piecewise(const Source& secondary, const Source& primary, const Axis& axis,
                         Index half, Index components);

struct Standards {
  Source secondary;  // as measured
  Source primary;
  Source held_out;  // the secondary ones, standardised by steps that were learnt without them
};

// The calibration with `steps` before its own, for spectra on `axis`. Its intervals take in the
// error of the transfer, and its limits are raised to suit the held-out standards.
Calibration transferred(const Calibration& calibration, const Axis& axis,
                        std::vector<StepSpec> steps, const Standards& standards);

}  // namespace latentfit
