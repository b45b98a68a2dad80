// A calibration: preprocessing, a model and frozen limits. It never changes once made, so any
// number of threads may use it, each with a Workspace of its own.
#pragma once

#include <map>
#include <string>

#include "preprocess/recipe.hpp"
#include "regression/diagnostics.hpp"
#include "runtime/discriminant.hpp"

namespace latentfit {

struct Limits {
  double t2 = 0, q = 0, neighbor = 0;
  bool combined = false;    // whether T2 and Q are judged by the sum of their ratios to the limits
  double alpha = 0;         // the share of ordinary spectra that should be flagged
  double level = 0, t = 0;  // of the prediction intervals, and Student's t for it
  double top = 0, bottom = 0;  // readings that may equal a spectrum's largest, and its smallest
  double flat = 0;             // a preprocessed spectrum that spans less than this has no signal
};

// Rows of a calibration's table of responses, which has a column for each.
enum ResponseRow {
  kResidualSd,  // s in value +- t s sqrt(1 + 1/n + leverage)
  kLowest,      // of the reference values
  kHighest,
  kSlope,  // the correction: slope * value + bias
  kBias,
  kSec,
  kRmsecv,
  kResponseRows,
};

// Why a spectrum is not clean. These numbers are in the C interface.
enum Reason : unsigned {
  kInvalid = 1,  // nothing could be computed
  kClipped = 2,  // flat or saturated
  kHighT2 = 4,
  kHighQ = 8,
  kInGap = 16,
  kOutOfRange = 32,
  kNoClass = 64,  // far from the centre of its likeliest class
};

// The one verdict. These numbers are in the C interface.
enum class Verdict { ok, out_of_range, outlier, invalid };

constexpr Verdict verdict_of(unsigned reasons) {
  if (reasons & kInvalid) return Verdict::invalid;
  if (reasons & ~kOutOfRange) return Verdict::outlier;
  return reasons ? Verdict::out_of_range : Verdict::ok;
}

// What assess() writes for one spectrum: these, and then the values, lower ends and upper ends.
// A classifier's values are probabilities, whose ends are NaN.
enum AssessmentColumn { kVerdict, kReasons, kT2, kQ, kLeverage, kNeighbor, kValues };

using Metadata = std::map<std::string, std::string, std::less<>>;

struct Workspace {
  Matrix scratch, vectors;  // the scores, and then room for distances
};

class Calibration {
 public:
  // Throws std::invalid_argument if the parts do not belong together. `check_spectra` are raw
  // spectra whose results a model file records.
  Calibration(Recipe recipe, std::shared_ptr<const Model> model, Limits limits, Matrix responses,
              Matrix check_spectra, Metadata metadata, Discriminant classes = {});

  // The same with `slope * value + bias` applied to each response, and other metadata.
  Calibration corrected(const double* slope, const double* bias, Metadata other) const;
  // The same as a classifier, whose responses are the classes' indicators.
  Calibration classifying(Discriminant by) const;

  Index channels() const { return recipe.input().size(); }
  Index response_count() const { return responses.cols; }
  Index assessment_size() const { return kValues + 3 * response_count(); }
  Workspace make_workspace() const;
  void require_channels(Index count) const;

  // For one spectrum; they allocate nothing. Values that cannot be computed are NaN, and predict()
  // then returns false.
  bool predict(const Source& x, Workspace& workspace, double* values) const;
  void assess(const Source& x, Workspace& workspace, double* assessment) const;

  // For a batch, with the same results to the bit.
  void predict(const Source& x, Span values) const;
  void assess(const Source& x, Span assessments) const;

  const Recipe recipe;
  const std::shared_ptr<const Model> model;
  const Limits limits;
  const Matrix responses, check_spectra;
  const Metadata metadata;
  const Discriminant classes;
  const LinearMap predictor;  // of preprocessed spectra, with the correction

 private:
  bool predict_from(const double* preprocessed, double* values) const;
  unsigned judge_values(double leverage, Workspace& workspace, double* values) const;

  const Projector projector_;
  const Matrix whitened_scores_;
};

}  // namespace latentfit
