// Eilers and Boelens's asymmetric least squares. The baseline z minimises
//
//   sum w (x - z)^2 + smoothness * sum (second difference of z)^2
//
// where w is `asymmetry` for channels above z, and 1 - asymmetry for the others. It starts from
// w = 1 and stops when w no longer changes. Differences are per channel, within a segment.
#include <cmath>

#include "preprocess/step.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

struct Asls final : Step {
  double smoothness = 0, asymmetry = 0;
  Index iterations = 0;

  void apply(double* in, double* out, Span spare) const override {
    for (const auto [first, size] : axis.segments) {
      const double* x = in + first;
      double *z = out + first, *w = spare.row(0);
      std::fill_n(w, size, 1.0);
      for (Index turn = 0; turn < iterations; ++turn) {
        smooth(x, w, z, size, spare.row(1), spare.row(2));
        bool changed = false;
        for (Index j = 0; j < size; ++j) {
          const double weight = x[j] > z[j] ? asymmetry : 1 - asymmetry;
          changed |= weight != w[j];
          w[j] = weight;
        }
        if (!changed) break;
      }
      Row::Map(z, size) = array(x, size) - array(z, size);
    }
  }

  // Solves (W + smoothness D'D) z = W x by L D L'. near[j] and far[j] are L's entries one and two
  // rows below its diagonal.
  void smooth(const double* x, const double* w, double* z, Index size, double* near,
              double* far) const {
    double near1 = 0, far1 = 0, far2 = 0, lower1 = 0, outer1 = 0, outer2 = 0, y1 = 0, y2 = 0;
    for (Index j = 0; j < size; ++j) {
      // The second differences that start at j, j - 1 and j - 2, where they exist.
      const double here = j + 2 < size, before = j >= 1 && j + 1 < size, earlier = j >= 2;
      const double diagonal = w[j] + smoothness * (here + 4 * before + earlier) - far2 * outer2;
      const double lower = -2 * smoothness * (here + before) - near1 * outer1;
      const double inverse = 1 / (diagonal - near1 * lower1), outer = smoothness * here;
      const double y = w[j] * x[j] - far2 * y2 - near1 * y1;
      z[j] = y * inverse;
      far2 = far1, outer2 = outer1, y2 = y1;
      near1 = near[j] = lower * inverse, far1 = far[j] = outer * inverse;
      lower1 = lower, outer1 = outer, y1 = y;
    }
    double z1 = 0, z2 = 0;
    for (Index j = size; j-- > 0;) {
      const double value = z[j] = z[j] - far[j] * z2 - near[j] * z1;
      z2 = z1, z1 = value;
    }
  }
};

}  // namespace

std::unique_ptr<Step> make_asls(Parameters parameters, const Axis&) {
  auto step = std::make_unique<Asls>();
  step->smoothness = parameters[0];
  step->asymmetry = parameters[1];
  step->iterations = whole_number(parameters[2], "the iterations", 1, 200);
  if (!(step->smoothness > 0 && step->smoothness <= 1e10)) {
    refuse("the smoothness must be above 0 and at most 1e10, got ", step->smoothness);
  }
  if (!(step->asymmetry > 0 && step->asymmetry < 1)) {
    refuse("the asymmetry must lie between 0 and 1, got ", step->asymmetry);
  }
  return step;
}

}  // namespace latentfit
