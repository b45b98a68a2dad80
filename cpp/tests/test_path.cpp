// A path model of two blocks, the second of one indicator. Mode B is then multiple regression, and
// every estimator's path is the multiple correlation.
#include "path/resample.hpp"
#include "samples.hpp"

namespace path = latentfit::path;
using namespace latentfit;

namespace {

constexpr Index n = 300, p = 4, resamples = 200;

double multiple_correlation(const Data& data) {
  const Matrix shares = fit(data, {p}).model.y_explained();
  return std::sqrt(array(shares).sum());
}

}  // namespace

int main() {
  set_num_threads(4);
  const Matrix z = noise(n, p + 1);
  array(z).col(p) += array(z).leftCols(p).rowwise().sum();
  const Data data{source(z.col_range(0, p)), source(z.col_range(p, 1))};
  const auto sample =
      std::make_shared<path::Sample>(path::Sample::from_rows(source(z), path::Missing::mean));

  const std::vector<Index> one_group(n);
  const path::Plan plan = path::bootstrap_plan(one_group, 3);
  std::vector<double> last(n);
  plan(resamples - 1, last.data());

  for (const auto method : {path::Method::plspm, path::Method::rgcca, path::Method::gsca}) {
    path::Options options;
    options.method = method;
    options.rules.assign(2, {path::Update::inverse, 0, 1, true});
    options.scheme = path::Scheme::factorial;
    const path::Problem problem{path::Structure({p, 1}, {{0, 1}}, {}), options, sample, {}, {}};
    path::Fitter fitter(problem);
    check(fitter.fit(nullptr).ok(), "convergence");
    check(std::abs(fitter.solution.correlations(1, 0) - multiple_correlation(data)) < 1e-9, "fit");

    const Matrix paths =
        path::resample(problem, resamples, plan, path::Measures().set(path::kPaths)).values;
    const double expected = multiple_correlation({data.x, data.y, last.data()});
    check(std::abs(paths(0, resamples - 1) - expected) < 1e-9, "a resample");
    check((array(paths) > 0.8).all(), "all resamples");
  }
  return summary();
}
