#include "kernels/factorizations.hpp"

#include <Eigen/Cholesky>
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

}  // namespace latentfit::LF_ISA
