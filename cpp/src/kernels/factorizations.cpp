#include "kernels/factorizations.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>

namespace latentfit::LF_ISA {
namespace {

// A row-major matrix is its own transpose in Eigen's column-major order.
auto transpose_of(Span a) {
  return Eigen::MatrixXd::Map(a.data, a.cols, a.rows, Eigen::OuterStride<>(a.stride));
}

}  // namespace

bool cholesky_panel(Span a) {
  auto columns = transpose_of(a);
  Eigen::Ref<Eigen::MatrixXd> square = columns.topRows(a.rows);
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>> factor(square);
  if (factor.info() != Eigen::Success) return false;
  factor.matrixU().solveInPlace<Eigen::OnTheRight>(columns.bottomRows(a.cols - a.rows));
  square.triangularView<Eigen::StrictlyUpper>().setZero();
  return true;
}

void triangularize(Span a) {
  const Eigen::HouseholderQR<Eigen::MatrixXd> factor(transpose_of(a).transpose());
  transpose_of(a).leftCols(a.cols) =
      factor.matrixQR().topRows(a.cols).transpose().triangularView<Eigen::Lower>();
}

bool tridiagonal_eigen(const double* diagonal, const double* off, double* values, Span vectors) {
  const Index size = vectors.rows;
  // Eigen's test for a negligible entry suits a matrix whose largest is 1.
  const auto entries = Eigen::VectorXd::Map(diagonal, size);
  const double unit = 1 / (entries.cwiseAbs().maxCoeff() + 1e-280);
  Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver;
  solver.computeFromTridiagonal(unit * entries, unit * Eigen::VectorXd::Map(off, size - 1),
                                vectors.data ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  for (Index i = 0; i < size; ++i) {
    values[i] = solver.eigenvalues()[size - 1 - i] / unit;
    if (vectors.data) transpose_of(vectors).col(i) = solver.eigenvectors().col(size - 1 - i);
  }
  return solver.info() == Eigen::Success;
}

}  // namespace latentfit::LF_ISA
