#include "calibration/splitting.hpp"

#include <numeric>

#include "regression/problem.hpp"
#include "support/refuse.hpp"

namespace latentfit {
namespace {

constexpr double kTaken = -HUGE_VAL;

// Squared distances are |a|^2 + |b|^2 - 2 a'b, about the mean so that little cancels.
class Points {
 public:
  explicit Points(const Source& x) : rows_(copy_of(x)), lengths_(x.rows) {
    array(rows_).rowwise() -= Row(array(rows_).colwise().mean());
    lengths_ = array(rows_).square().rowwise().sum().transpose();
  }

  // From rows [first, first + out.rows) to the rows from `from` on.
  void distances(Index first, Index from, Span out) const {
    multiply(source(rows_.row_range(first, out.rows)),
             source(rows_.row_range(from, out.cols)).transposed(), out);
    for (Index i = 0; i < out.rows; ++i) {
      array(out, i) = lengths_[first + i] + lengths_.tail(out.cols) - 2 * array(out, i);
    }
  }

  // `penalty` is kTaken for rows that may not be chosen, and otherwise 0.
  std::pair<Index, Index> farthest_pair(const Row& penalty) const {
    const Index n = rows_.rows;
    Row farthest = Row::Constant(n, kTaken);
    std::vector<Index> partner(static_cast<std::size_t>(n));
    const Stage stage("finding the farthest pair", n);
    parallel_ranges(
        n - 1, 48, double(n * n) * double(rows_.cols + 8), [&](Index first, Index count) {
          const Matrix block(count, n - first);
          distances(first, first, block);
          for (Index i = first; i < first + count; ++i) {
            Index later = 0;
            farthest[i] =
                penalty[i] + (array(block, i - first).tail(n - i - 1) + penalty.tail(n - i - 1))
                                 .maxCoeff(&later);
            partner[std::size_t(i)] = i + 1 + later;
          }
          stage.advance(count);
        });
    Index row = 0;
    farthest.maxCoeff(&row);
    return {row, partner[std::size_t(row)]};
  }

 private:
  Matrix rows_;
  Row lengths_;
};

}  // namespace

std::vector<std::vector<Index>> spanning_sets(const Source& x, std::span<const Index> sizes) {
  Index total = 0;
  for (const Index size : sizes) {
    if (size < 2 || size > x.rows - total)
      refuse("each set needs at least 2 rows, and there are ", x.rows, " in all");
    total += size;
  }
  require_finite(x, "X");
  const Points points(x);
  std::vector<std::vector<Index>> sets(sizes.size());
  std::vector<Row> nearest(sizes.size(), Row::Constant(x.rows, HUGE_VAL));
  Row penalty = Row::Zero(x.rows);
  const Matrix distances(1, x.rows);
  const auto take = [&](std::size_t set, Index row) {
    sets[set].push_back(row);
    penalty[row] = kTaken;
    points.distances(row, 0, distances);
    nearest[set] = nearest[set].min(array(distances, 0));
  };
  for (std::size_t set = 0; set < sets.size(); ++set) {
    const auto [first, second] = points.farthest_pair(penalty);
    take(set, first);
    take(set, second);
  }
  const Stage stage("choosing samples", total);
  for (Index turn = 2; turn < std::ranges::max(sizes); ++turn) {
    for (std::size_t set = 0; set < sets.size(); ++set) {
      if (turn >= sizes[set]) continue;
      Index row = 0;
      (nearest[set] + penalty).maxCoeff(&row);
      take(set, row);
      stage.advance(1);
    }
  }
  return sets;
}

}  // namespace latentfit
