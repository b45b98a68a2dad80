// The engine without Python: with all components, PLS is least squares, whose leave-one-out
// predictions have a closed form.
#include <Eigen/Cholesky>
#include <cstdio>
#include <numeric>
#include <random>

#include "regression/cross_validate.hpp"

using namespace latentfit;

int main() {
  constexpr Index n = 900, p = 12;
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  Eigen::MatrixXd design = Eigen::MatrixXd::NullaryExpr(n, p + 1, [&] { return normal(random); });
  design.col(p).setOnes();
  const Eigen::VectorXd y = Eigen::VectorXd::NullaryExpr(n, [&] { return normal(random); });
  const Eigen::MatrixXd hat =
      design * (design.transpose() * design).llt().solve(design.transpose());
  const Eigen::ArrayXd fitted = hat * y;
  const Eigen::ArrayXd left_out = y.array() - (y.array() - fitted) / (1 - hat.diagonal().array());

  int passed = 0, failed = 0;
  const auto check = [&](const char* name, const double* found, const Eigen::ArrayXd& expected) {
    const bool close = ((Eigen::ArrayXd::Map(found, n) - expected).abs() < 1e-9).all();
    if (!close) std::printf("wrong: %s\n", name);
    ++(close ? passed : failed);
  };

  const Data data{row_major(design.data(), p, n, n).transposed(), row_major(y.data(), n, 1, 1)};
  Eigen::ArrayXd predictions(n);
  fit(data, {p}).model.predictor(p).apply(data.x, {predictions.data(), n, 1, 1});
  check("fit", predictions.data(), fitted);

  std::vector<Index> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  std::vector<Fold> folds;
  for (const Index& i : rows) folds.push_back({{&i, 1}, {&i, 1}, i});
  for (const char* route : {"data", "deflation", "factor", "gram", "fold grams", "tridiagonal"}) {
    const Options options{p, Scaling::none, Method::pls, Route::named(route)};
    check(route, Validator(data, options, folds).run().predictions.row(p), left_out);
  }
  std::printf("%d passed, %d failed\n", passed, failed);
  return failed;
}
