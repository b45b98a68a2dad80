// Threaded products over a Source of any layout and element type.
//
// Sums are split by the shape of the data alone, so no result depends on the thread count.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/kernels.hpp"
#include "support/job.hpp"
#include "support/matrix.hpp"
#include "support/threads.hpp"

namespace latentfit {

using Rows = std::span<const Index>;

// Doubles in a block that stays in a core's own cache while it is worked on.
inline constexpr Index kBlock = 1 << 15;

// out (op) a b. `a` is doubles without a shift, with plain rows unless b has them. b's columns are
// shared among the threads.
void multiply(const Source& a, const Source& b, Span out, Write write = Write::assign);

// Shifted copies of z, or of some of its rows.
Matrix copy_of(const Source& z);
Matrix copy_of(const Source& z, Rows rows);

// All rows of a Source, or a rising list of them.
struct Selection {
  Index count;
  const Index* list = nullptr;

  Selection(Index all) : count(all) {}
  Selection(Rows rows) : count(Index(rows.size())), list(rows.data()) {}

  Index operator[](Index i) const { return list ? list[i] : i; }
};

// Copies rows [first, first + out.rows) of the selection to out.
void load(const Source& z, Selection rows, Index first, Span out);

// Hands out blocks of selected rows in a form that the kernels read directly: in place if
// possible, and otherwise converted into a buffer of its own.
class BlockReader {
 public:
  BlockReader(const Source& z, Selection rows) : z_(z), rows_(rows) {}

  // Calls visit(block, first, column) over selected rows [first, first + count), in blocks that
  // suit the layout. A block is valid during its call. It holds whole rows, from column 0, if
  // has_whole_rows().
  template <class Visit>
  void for_each(Index first, Index count, const Visit& visit) {
    const Index end = first + count, rows = height(), cols = width();
    for (Index i = first; i < end; i += rows) {
      if (count > rows) checkpoint();
      for (Index j = 0; j < z_.cols; j += cols) {
        visit(read(i, std::min(rows, end - i), j, std::min(cols, z_.cols - j)), i, j);
      }
    }
  }

  bool has_whole_rows() const { return width() >= z_.cols; }
  Index height() const;

 private:
  Index width() const { return 8 * kBlock / height(); }
  Source read(Index first, Index count, Index column, Index columns);

  Source z_;
  Selection rows_;
  Matrix buffer_;
};

// Sums over `count` items: add(first, size, sums) adds a range's share to zeroed `sums`. There
// are at most `max_parts` ranges, which run in parallel and are added up in order. Starting them
// `backwards` changes only what is in cache.
template <class Add>
void sum_in_parts(Index count, Index max_parts, double work, Span total, const Add& add,
                  bool backwards = false) {
  Index parts = 1;
  while (2 * parts <= max_parts && double(2 * parts) * kParallelWork <= 2 * work) parts *= 2;
  const Index step = round_up(ceil_div(count, parts), kLine);
  parts = ceil_div(count, step);
  const Matrix others = parts > 1 ? Matrix((parts - 1) * total.rows, total.cols) : Matrix();
  const auto share = [&](Index part) {
    return part == 0 ? total : others.row_range((part - 1) * total.rows, total.rows);
  };
  parallel_for(parts, work, [&](Index turn) {
    const Index part = backwards ? parts - 1 - turn : turn;
    const Span sums = share(part);
    for (Index i = 0; i < sums.rows; ++i) std::fill_n(sums.row(i), sums.cols, 0.0);
    add(part * step, std::min(step, count - part * step), sums);
  });
  if (parts == 1) return;
  parallel_for(total.rows, 8.0 * double(parts * total.rows * total.cols), [&](Index i) {
    for (Index part = 1; part < parts; ++part) array(total, i) += array(share(part), i);
  });
}

}  // namespace latentfit
