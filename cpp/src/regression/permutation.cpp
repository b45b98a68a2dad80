#include "regression/permutation.hpp"

#include <numeric>

#include "regression/errors.hpp"
#include "support/random.hpp"

namespace latentfit {
namespace {

class Shuffler {
 public:
  Shuffler(const Matrix& y, std::span<const Rows> groups) : rows_(y.rows), groups_(groups) {
    bool constant = true;
    for (const Rows group : groups) {
      for (const Index i : group) {
        constant &= (array(y, i) == array(y, group[0])).all();
      }
    }
    for (Index g = 0; g < std::ssize(groups); ++g) {
      const std::size_t size = groups[std::size_t(g)].size();
      if (size > 0) alike_[constant ? 0 : size].push_back(g);
    }
  }

  // For each row, the row whose responses it takes.
  std::vector<Index> draw(Random random) const {
    std::vector<Index> order(static_cast<std::size_t>(rows_));
    std::iota(order.begin(), order.end(), 0);
    if (groups_.empty()) shuffle(order, random);
    for (const auto& [size, takers] : alike_) {
      std::vector<Index> givers = takers;
      shuffle(givers, random);
      for (std::size_t g = 0; g < takers.size(); ++g) {
        const Rows to = groups_[std::size_t(takers[g])], giver = groups_[std::size_t(givers[g])];
        std::vector<Index> from(giver.begin(), giver.end());
        shuffle(from, random);
        for (std::size_t i = 0; i < to.size(); ++i)
          order[std::size_t(to[i])] = from[i % from.size()];
      }
    }
    return order;
  }

 private:
  Index rows_;
  std::span<const Rows> groups_;
  std::map<std::size_t, std::vector<Index>> alike_;  // groups that may trade, by size
};

}  // namespace

Matrix permuted_press(const Data& data, const Options& options, std::span<const Fold> folds,
                      std::span<const Rows> groups, Index permutations, std::uint64_t seed) {
  const Validator validator(data, options, folds, {.repeats = permutations + 1});
  const Matrix y = copy_of(data.y);
  const Shuffler shuffler(y, groups);
  const Index m = y.cols, counts = validator.components();
  Matrix press(permutations + 1, counts * m);
  const Stage stage("permuting", press.rows);
  parallel_for(press.rows, kParallelWork * double(permutations), [&](Index b) {
    const Matrix shuffled = b == 0 ? Matrix() : copy_of(source(y), shuffler.draw(Random(seed, b)));
    const Source responses = source(b == 0 ? y : shuffled);
    const Matrix predictions = validator.run(responses).predictions;
    const Errors errors =
        pooled_errors(source(predictions.row_range(1, counts)), responses, nullptr);
    array(Span{press.row(b), counts, m, m}) = array(errors.squares);
    stage.advance(1);
  });
  return press;
}

Matrix sign_flip_p(const Source& differences, Index permutations, std::uint64_t seed) {
  const Matrix d = copy_of(differences);
  // A pattern that ties with the real one but for rounding counts against it.
  const Row observed =
      (array(d).rowwise().sum().abs() - 1e-12 * array(d).abs().rowwise().sum()).transpose();
  const Index step = std::clamp<Index>(kBlock / d.cols, 1, 64);
  const Matrix counts(ceil_div(permutations, step), d.rows);
  parallel_ranges(
      permutations, step, 8.0 * double(permutations * d.cols), [&](Index first, Index count) {
        const Matrix signs(count, d.cols), sums(count, d.rows);
        Random random(seed, first);
        for (Index b = 0; b < count; ++b) {
          std::uint64_t bits = 0;
          for (Index i = 0; i < d.cols; ++i, bits >>= 1) {
            if (i % 64 == 0) bits = random();
            signs(b, i) = 2 * double(bits & 1) - 1;
          }
        }
        multiply(source(signs), source(d).transposed(), sums);
        array(counts, first / step) =
            ((array(sums).abs().rowwise() - observed) >= 0).cast<double>().colwise().sum();
      });
  Matrix p(1, d.rows);
  array(p) = (1 + array(counts).colwise().sum()) / double(permutations + 1);
  return p;
}

}  // namespace latentfit
