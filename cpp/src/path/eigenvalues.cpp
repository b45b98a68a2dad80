#include "path/eigenvalues.hpp"

#include <Eigen/Eigenvalues>
#include <cmath>

#include "path/dense.hpp"

namespace latentfit::path {

void decompose(Span a, double* values, Span vectors) {
  const Index size = a.rows;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(array(a).matrix());
  for (Index k = 0; k < size; ++k) {
    values[k] = solver.eigenvalues()[size - 1 - k];
    std::copy_n(solver.eigenvectors().col(size - 1 - k).data(), size, vectors.row(k));
  }
}

LeadingEigenvalues::LeadingEigenvalues(Index size)
    : rest_(size, size), work_(Matrix::zeros(3 * size, size)), vectors_(4, size) {
  array(vectors_, 3) = 1;
}

void LeadingEigenvalues::reset(Span a) {
  unit_ = trace(a);
  const double factor = unit_ > 0 ? 1 / unit_ : 0;
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.rows; ++j) rest_(i, j) = factor * a(i, j);
  }
  found_ = false;
}

double LeadingEigenvalues::next() {
  const Index size = rest_.rows;
  double *v = vectors_.row(0), *image = vectors_.row(2);
  for (Index i = 0; i < size && found_; ++i) {
    for (Index j = 0; j < size; ++j) rest_(i, j) -= image[i] * v[j];
  }
  // The first weight of a PLS recurrence is the leading singular vector of its cross-products.
  Recurrence state{};
  state.cross = rest_;
  state.weights = vectors_.row_range(0, 1);
  state.rotations = vectors_.row_range(1, 1);
  state.work = work_;
  state.large_product = multiply;
  state.scale = vectors_.row(3);
  found_ = kernels().propose(state, 0, state.rotations.data);
  if (!found_) return 0;
  for (Index i = 0; i < size; ++i) image[i] = dot(rest_.row(i), v, size);
  return unit_ * dot(image, v, size);
}

void pseudo_invert(Span a, Span out) {
  const Matrix values(1, a.rows), vectors(a.rows, a.rows);
  decompose(a, values.data, vectors);
  for (Index k = 0; k < a.rows; ++k) {
    array(vectors, k) *= values(0, k) > kCollinear * values(0, 0) ? 1 / std::sqrt(values(0, k)) : 0;
  }
  kernels().multiply(source(vectors).transposed(), source(vectors), out, Write::assign);
}

void rough_first_eigenvector(Span a, double* vector, double* spare) {
  const Index size = a.rows;
  Index longest = 0;
  for (Index i = 0; i < size; ++i) {
    spare[i] = dot(a.row(i), a.row(i), size);
    if (spare[i] > spare[longest]) longest = i;
  }
  std::fill_n(vector, size, 0.0);
  vector[longest] = 1;
  for (int turn = 0; turn < 200; ++turn) {
    combine_rows(vector, a, spare);
    const double length = std::sqrt(dot(spare, spare, size));
    if (!(length > 0)) return;
    const double cosine = dot(spare, vector, size) / length;
    for (Index i = 0; i < size; ++i) vector[i] = spare[i] / length;
    if (cosine > 1 - 1e-6) return;
  }
}

}  // namespace latentfit::path
