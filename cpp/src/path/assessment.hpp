// Every reported number of a Solution, as one vector. A fit and a resample fill the same vector,
// so whatever is added here gets its standard error and intervals.
#pragma once

#include <array>
#include <bitset>

#include "path/eigenvalues.hpp"
#include "path/fitter.hpp"
#include "path/structural.hpp"

namespace latentfit::path {

// Pairs of constructs are (1, 0), (2, 0), (2, 1), and so on.
enum Measure {
  kWeights,        // per indicator, for standardised or for raw values as the model has them
  kLoadings,       // per indicator
  kCrossLoadings,  // per indicator, then construct
  kCorrelations,   // per pair
  kPaths,
  kTotalEffects,     // per Structure::reached
  kIndirectEffects,  // per Structure::mediated
  kSpecificEffects,  // per Structure::chains
  kR2,               // per endogenous construct
  kAdjustedR2,
  kRedundancy,
  kF2,  // per path
  kInnerVif,
  kCommunality,  // per construct
  kRhoA,
  kRhoC,
  kFornellLarcker,  // the root of the communality, less the largest correlation
  kGof,
  kFit,  // GSCA's FIT, AFIT, and FIT of the measurement and structural parts
  // These need the indicators' correlation matrix.
  kAlpha,
  kHtmt,  // per pair
  kSrmr,  // saturated, estimated, both again for composites; for GSCA also its own
  kOuterVif,
  kFirstEigenvalue,  // per construct
  kSecondEigenvalue,
  kRhoDg,
  // RGCCA only: per component, then indicator or block.
  kComponentWeights,
  kComponentLoadings,
  kComponentAve,
  kQuantifications,  // per Category of the first stage, then level
  kMeasures,
};

extern const std::array<const char*, kMeasures> kMeasureNames;

using Measures = std::bitset<kMeasures>;

class Assessment {
 public:
  // Measures that are not `wanted` may be left unset.
  explicit Assessment(const Problem& problem, Measures wanted = Measures().set());

  Outcome assess(const Fitter& fitter);

  // Where each measure lies in `values`. Its size is 0 if the model does not have it.
  const Blocks layout;
  std::vector<double> values;

 private:
  double* at(Measure measure) { return values.data() + layout.first(measure); }
  bool wants(Measure measure) const { return wanted_[measure] && layout.size(measure) > 0; }

  void assess_effects(const double* scales);
  void assess_equations(double rows);
  void assess_components(const Deflation& deflation);
  void assess_blocks(const Fitter& fitter);
  void assess_fit(double rows);
  void assess_htmt(Span correlations);
  void assess_srmr(Span correlations, const Solution& solution);
  void assess_dimensions(Span correlations, Index q);
  void assess_inflation(Span correlations, Index q);

  const Problem& problem_;
  const Structure& structure_;
  const Blocks& blocks_;
  Measures wanted_;
  Structural structural_;
  std::vector<LeadingEigenvalues> eigenvalues_;  // per block
  Matrix square_, vectors_;  // scratch: a block's size squared, and rows over the indicators
};

Blocks layout_of(const Problem& problem);

}  // namespace latentfit::path
