#include "linalg/products.hpp"

namespace latentfit {
namespace {

bool is_plain(const Source& z) { return z.has_plain_rows() || z.transposed().has_plain_rows(); }

// Converts z into `buffer`, keeping its layout, since transposing would cost more.
Source convert(const Source& z, Matrix& buffer) {
  const bool by_rows = z.is_row_major();
  const Source lines = by_rows ? z : z.transposed();
  if (buffer.rows < lines.rows || buffer.cols < lines.cols) buffer = Matrix(lines.rows, lines.cols);
  const Span out = buffer.row_range(0, lines.rows).col_range(0, lines.cols);
  kernels().load(lines, nullptr, out);
  return by_rows ? source(out) : source(out).transposed();
}

// Columns of b that are converted at once.
Index converted_width(const Source& b) { return b.is_row_major() ? 256 : 32; }

void multiply_converted(const Source& a, const Source& b, Span out, Write write) {
  const Index depth = b.is_row_major() ? 64 : 1024, width = converted_width(b);
  Matrix buffer = b.is_row_major() ? Matrix(depth, width) : Matrix(width, depth);
  for (Index j = 0; j < b.cols; j += width) {
    const Index n = std::min(width, b.cols - j);
    for (Index i = 0; i < b.rows; i += depth) {
      const Index k = std::min(depth, b.rows - i);
      kernels().multiply(a.col_range(i, k), convert(b.row_range(i, k).col_range(j, n), buffer),
                         out.col_range(j, n), i > 0 && write == Write::assign ? Write::add : write);
    }
  }
}

Matrix copy_rows(const Source& z, Selection rows) {
  Matrix copy(rows.count, z.cols);
  if (z.cols == 0) return copy;
  parallel_ranges(
      rows.count, round_up(1 + 4 * kBlock / z.cols, 64), 8.0 * double(rows.count * z.cols),
      [&](Index first, Index count) { load(z, rows, first, copy.row_range(first, count)); });
  return copy;
}

}  // namespace

void multiply(const Source& a, const Source& b, Span out, Write write) {
  if (out.rows == 0 || out.cols == 0) return;
  const auto serial = is_plain(b) ? kernels().multiply : multiply_converted;
  // Reading an element takes about as long as four multiply-adds.
  const double work = double(std::max<Index>(a.rows, 4)) * double(b.rows) * double(b.cols);
  if (work < kParallelWork) return serial(a, b, out, write);
  // Pieces are short enough to be checkpoints, and their layout must not depend on the split.
  const Index pieces = std::max(Index(work / 2e8), Index{available_threads()});
  const Index unit = !is_plain(b) ? converted_width(b) : b.is_row_major() ? kernels().panel : 4;
  Index step = round_up(ceil_div(b.cols, pieces), unit);
  while (b.cols > 1 && b.cols % step == 1) step += unit;
  parallel_ranges(b.cols, step, work, [&](Index first, Index count) {
    serial(a, b.col_range(first, count), out.col_range(first, count), write);
  });
}

Matrix copy_of(const Source& z) { return copy_rows(z, z.rows); }

Matrix copy_of(const Source& z, Rows rows) { return copy_rows(z, rows); }

void load(const Source& z, Selection rows, Index first, Span out) {
  if (rows.list) return kernels().load(z, rows.list + first, out);
  kernels().load(z.row_range(first, out.rows), nullptr, out);
}

Index BlockReader::height() const {
  // Columns are read in runs long enough for the prefetchers.
  const Index fewest = z_.is_row_major() || rows_.list ? 8 : 256;
  return std::clamp<Index>(kBlock / z_.cols / kLine * kLine, fewest, 1024);
}

Source BlockReader::read(Index first, Index count, Index column, Index columns) {
  const Source z = z_.col_range(column, columns);
  const Index begin = rows_[first];
  if (rows_[first + count - 1] - begin == count - 1 && (count > 1 || z.is_row_major())) {
    const Source block = z.row_range(begin, count);
    return is_plain(block) ? block : convert(block, buffer_);
  }
  if (buffer_.rows < count || buffer_.cols < columns) buffer_ = Matrix(count, columns);
  const Span out = buffer_.row_range(0, count).col_range(0, columns);
  load(z, rows_, first, out);
  return source(out);
}

}  // namespace latentfit
