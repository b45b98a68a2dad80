#include "linalg/gram.hpp"

#include <cmath>
#include <vector>

#include "linalg/sample.hpp"

namespace latentfit {
namespace {

constexpr Index kLargestHead = 24;

// Adds the part of block'block that lies on or above the diagonal in columns [first, last).
void add_upper(Span block, Index first, Index last, Span sums) {
  const Index panel = kernels().panel;
  for (Index j = first; j < last; j += panel) {
    // The zero padding of both matrices fills the last register.
    const Index end = std::min(j + panel, last), width = round_up(end - j, kernels().lanes);
    kernels().multiply(source(block.col_range(0, end)).transposed(),
                       source(block.col_range(j, width)),
                       sums.row_range(0, end).col_range(j, width), Write::add);
  }
}

void mirror_upper(Span a) {
  constexpr Index tile = 64;
  parallel_ranges(a.rows, tile, 8.0 * double(a.rows * a.rows), [&](Index first, Index count) {
    const Span rows = a.row_range(first, count);
    if (first > 0) {
      kernels().load(source(a.row_range(0, first).col_range(first, count)).transposed(), nullptr,
                     rows.col_range(0, first));
    }
    for (Index i = first; i < first + count; ++i) {
      for (Index j = first; j < i; ++j) a(i, j) = a(j, i);
    }
  });
}

}  // namespace

Matrix find_head(const Source& z, const double* weights, Index depth, double ratio) {
  const Matrix sample = copy_of(z, sample_rows(z.rows, weights, kLargestHead + 8));
  const Index steps = std::min({depth, kLargestHead, sample.rows - 2, z.cols - 1});
  if (steps < 1) return {};
  // Gram-Schmidt, taking the longest remaining row each time.
  const Matrix basis = Matrix::zeros(round_up(steps, kLine), z.cols);
  const Matrix along(2, sample.rows);
  std::vector<double> left;
  for (Index k = 0;; ++k) {
    for (Index i = 0; i < sample.rows; ++i) {
      along(1, i) = kernels().weighted_square(sample.row(i), nullptr, z.cols);
    }
    Index longest = 0;
    const double squared_length = array(along, 1).maxCoeff(&longest);
    left.push_back(array(along, 1).sum());
    // Past this point the rows are rounding noise, and so is the strength to compare with.
    if (k > 0 && !(left.back() > 1e-24 * left.front())) left.pop_back();
    if (k == steps || Index(left.size()) <= k || !(squared_length > 0)) break;

    const Span direction = basis.row_range(k, 1), scores = along.row_range(0, 1);
    array(direction) = array(sample, longest) / std::sqrt(squared_length);
    if (k > 0) {
      const Source earlier = source(basis.row_range(0, k));
      multiply(source(direction), earlier.transposed(), scores.col_range(0, k));
      multiply(source(scores.col_range(0, k)), earlier, direction, Write::subtract);
      array(direction) /= std::sqrt(array(direction).square().sum());
    }
    multiply(source(direction), source(sample).transposed(), scores);
    kernels().multiply(source(scores).transposed(), source(direction), sample, Write::subtract);
  }
  std::size_t size = 0;
  while (size < left.size() && left[size] > ratio * left.back()) size += kLine;
  return size == 0 ? Matrix() : copy_of(source(basis.row_range(0, Index(size))));
}

void load_peeled(const Source& z, Selection rows, Index first, const Matrix& head, Span out) {
  const Index height = head.rows == 0 ? out.rows : std::max<Index>(24, 2048 / z.cols / 24 * 24);
  for (Index i = 0; i < out.rows; i += height) {
    const Span block = out.row_range(i, std::min(height, out.rows - i));
    const Span scores = block.col_range(0, head.rows), rest = block.col_range(head.rows, z.cols);
    load(z, rows, first + i, rest);
    if (head.rows == 0) continue;
    kernels().multiply(source(rest), source(head).transposed(), scores, Write::assign);
    kernels().multiply(source(scores), source(head), rest, Write::subtract);
  }
}

Matrix gram(const Source& z, Selection rows, const double* weights, const Matrix& head) {
  const Index size = head.rows + z.cols, height = std::min<Index>(128, rows.count);
  if (rows.count == 0) return Matrix::zeros(size, size);
  const double work = 0.5 * double(rows.count) * double(size * size);
  const Stage stage("cross-products", rows.count * size);
  Matrix result(size, size);
  // Parts of the rows need sums of their own, which may take an eighth of the data's memory.
  const Index max_parts =
      std::min<Index>(32, 1 + std::max(rows.count * z.cols / 8, 8 * kBlock) / (size * size));
  sum_in_parts(rows.count, max_parts, work, result, [&](Index begin, Index count, Span sums) {
    // Threads that the parts leave idle share the columns, in strips of equal area.
    const Index strips = std::min<Index>(available_threads(), 1 + size / 128);
    const auto edge = [&](Index strip) {
      const double column = double(size) * std::sqrt(double(strip) / double(strips));
      return std::min(size, round_up(Index(std::ceil(column)), kernels().panel));
    };
    parallel_for(strips, work, [&](Index strip) {
      const Matrix buffer(height, size);
      for (Index first = begin; first < begin + count; first += height) {
        const Span block = buffer.row_range(0, std::min(height, begin + count - first));
        load_peeled(z, rows, first, head, block);
        for (Index i = 0; weights && i < block.rows; ++i) {
          array(block, i) *= std::sqrt(weights[rows[first + i]]);
        }
        add_upper(block, edge(strip), edge(strip + 1), sums);
        stage.advance(block.rows * (edge(strip + 1) - edge(strip)));
      }
    });
  });
  mirror_upper(result);
  return result;
}

}  // namespace latentfit
