// The layout of the measures, and those of the structural model. See also measurement.cpp.
#include "path/assessment.hpp"

#include <cmath>

namespace latentfit::path {

const std::array<const char*, kMeasures> kMeasureNames{"weights",
                                                       "loadings",
                                                       "cross_loadings",
                                                       "construct_correlations",
                                                       "path_coefficients",
                                                       "total_effects",
                                                       "indirect_effects",
                                                       "specific_indirect_effects",
                                                       "r2",
                                                       "r2_adjusted",
                                                       "redundancy",
                                                       "f2",
                                                       "vif_inner",
                                                       "communality",
                                                       "rho_a",
                                                       "rho_c",
                                                       "fornell_larcker_margin",
                                                       "gof",
                                                       "fit_indices",
                                                       "alpha",
                                                       "htmt",
                                                       "srmr",
                                                       "vif_outer",
                                                       "eigenvalue_1",
                                                       "eigenvalue_2",
                                                       "rho_dg",
                                                       "component_weights",
                                                       "component_loadings",
                                                       "component_ave",
                                                       "quantifications"};

Blocks layout_of(const Problem& problem) {
  const Structure& structure = problem.structure;
  const Options& options = problem.options;
  const Index indicators = structure.blocks.indicators(), constructs = structure.blocks.count();
  const Index paths = std::ssize(structure.paths);
  const Index components = options.method == Method::rgcca
                               ? std::ranges::max(options.rules, {}, &Rule::components).components
                               : 0;
  Index levels = 0;
  for (const Category& category : problem.first_stage().options.categories) {
    levels += category.levels;
  }
  const auto size = [&](Measure measure) -> Index {
    if (options.sample_space && measure >= kAlpha && measure <= kRhoDg) return 0;
    switch (measure) {
      case kWeights:
      case kLoadings:
      case kOuterVif: return indicators;
      case kCrossLoadings: return indicators * constructs;
      case kCorrelations:
      case kHtmt: return constructs * (constructs - 1) / 2;
      case kPaths:
      case kF2:
      case kInnerVif: return paths;
      case kTotalEffects: return std::ssize(structure.reached);
      case kIndirectEffects: return std::ssize(structure.mediated);
      case kSpecificEffects: return std::ssize(structure.chains);
      case kR2:
      case kAdjustedR2:
      case kRedundancy: return std::ssize(structure.endogenous);
      case kGof: return paths > 0 ? 1 : 0;
      case kFit: return 4;
      case kSrmr: return options.method == Method::gsca ? 5 : 4;
      case kComponentWeights:
      case kComponentLoadings: return components * indicators;
      case kComponentAve: return components * constructs;
      case kQuantifications: return levels;
      default: return constructs;
    }
  };
  Blocks layout;
  for (int measure = 0; measure < kMeasures; ++measure) layout.append(size(Measure(measure)));
  return layout;
}

Assessment::Assessment(const Problem& problem, Measures wanted)
    : layout(layout_of(problem)),
      values(layout.indicators()),
      problem_(problem),
      structure_(problem.structure),
      blocks_(structure_.blocks),
      wanted_(wanted),
      structural_(problem) {
  if (problem.options.sample_space) return;
  square_ = Matrix(blocks_.largest(), blocks_.largest());
  vectors_ = Matrix(2, blocks_.indicators());
  for (Index q = 0; q < blocks_.count(); ++q) eigenvalues_.emplace_back(blocks_.size(q));
}

Outcome Assessment::assess(const Fitter& fitter) {
  const Solution& solution = fitter.solution;
  if (const Outcome outcome = structural_.fit(solution); !outcome.ok()) return outcome;
  assess_blocks(fitter);
  assess_effects(solution.scales.data());
  assess_equations(fitter.covariance.count);
  assess_fit(fitter.covariance.count);
  assess_components(solution.deflation);
  const Solution* first = &solution;
  while (first->earlier) first = first->earlier;
  std::ranges::copy(first->quantifications, at(kQuantifications));
  const Span correlations = fitter.covariance.correlations;
  if (wants(kHtmt) || wants(kAlpha)) assess_htmt(correlations);
  if (wants(kSrmr)) assess_srmr(correlations, solution);
  const bool dimensions = wants(kFirstEigenvalue) || wants(kSecondEigenvalue) || wants(kRhoDg);
  for (Index q = 0; q < blocks_.count(); ++q) {
    if (dimensions) assess_dimensions(correlations, q);
    if (wants(kOuterVif)) assess_inflation(correlations, q);
  }
  return {};
}

void Assessment::assess_effects(const double* scales) {
  const Span effects = structural_.effects;
  const Index paths = std::ssize(structure_.paths);
  double* const direct = at(kPaths);
  for (Index p = 0; p < paths; ++p) {
    direct[p] = structural_.coefficients[p] / scales[structure_.paths[p].from];
  }
  double* out = at(kTotalEffects);
  for (const auto [from, to] : structure_.reached) *out++ = effects(to, from) / scales[from];
  out = at(kIndirectEffects);
  for (const auto [from, to] : structure_.mediated) {
    double sum = 0;
    for (const Index last : structure_.incoming[to]) {
      const Index through = structure_.paths[last].from;
      if (through != from) sum += effects(through, from) * direct[last];
    }
    *out++ = sum / scales[from];
  }
  double* const chains = out = at(kSpecificEffects);
  for (const auto [head, last] : structure_.chains) {
    *out++ = (head < paths ? direct[head] : chains[head - paths]) * direct[last];
  }
}

void Assessment::assess_equations(double rows) {
  const auto& constraints = problem_.options.constraints;
  for (Index i = 0; i < std::ssize(structure_.endogenous); ++i) {
    const Index q = structure_.endogenous[i];
    const double r2 = structural_.r2[q];
    const auto estimated = std::ranges::count_if(structure_.incoming[q], [&](Index p) {
      return constraints.empty() || constraints[p].parameter >= 0;
    });
    const double freedom = rows - 1 - double(estimated);
    at(kR2)[i] = r2;
    at(kAdjustedR2)[i] = freedom > 0 ? 1 - (1 - r2) * (rows - 1) / freedom : kNaN;
    at(kRedundancy)[i] = r2 * at(kCommunality)[q];
    for (const Index p : structure_.incoming[q]) {
      // Dropping a predictor lowers R2 by its coefficient squared over its inflation factor.
      const double inflation = at(kInnerVif)[p] = structural_.inflation[p];
      at(kF2)[p] = square(structural_.coefficients[p]) / (inflation * std::max(1 - r2, 0.0));
      if (structural_.restricted[q]) at(kF2)[p] = kNaN;
    }
  }
}

void Assessment::assess_fit(double rows) {
  double structural = 0, reflected = 0, shared = 0, sharing = 0;
  double parameters = double(blocks_.indicators() + free_paths(problem_));
  for (Index q = 0; q < blocks_.count(); ++q) {
    const double size = double(blocks_.size(q)), explained = size * at(kCommunality)[q];
    structural += structural_.r2[q];
    if (!problem_.options.rules[q].formative) {
      reflected += explained;
      parameters += size;
    }
    if (size > 1) {
      shared += explained;
      sharing += size;
    }
  }
  if (layout.size(kGof) > 0) {
    const double communality = sharing > 0 ? shared / sharing : 1;
    *at(kGof) = std::sqrt(communality * structural / double(structure_.endogenous.size()));
  }
  const double indicators = double(blocks_.indicators()), constructs = double(blocks_.count());
  const double cells = rows * indicators;
  double* fit = at(kFit);
  fit[0] = (reflected + structural) / (indicators + constructs);
  fit[1] = cells > parameters ? 1 - (1 - fit[0]) * cells / (cells - parameters) : kNaN;
  fit[2] = reflected / indicators;
  fit[3] = structural / constructs;
}

void Assessment::assess_components(const Deflation& deflation) {
  const auto copy = [&](Span from, Measure to) {
    for (Index a = 0; a < from.rows; ++a)
      std::copy_n(from.row(a), from.cols, at(to) + a * from.cols);
  };
  copy(deflation.weights, kComponentWeights);
  copy(deflation.loadings, kComponentLoadings);
  copy(deflation.ave, kComponentAve);
}

}  // namespace latentfit::path
