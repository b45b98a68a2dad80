#include "regression/permutation.hpp"

#include <numeric>
#include <stdexcept>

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
        if (i < 0 || i >= rows_) throw std::invalid_argument("a group has a row out of range");
        constant &= (array(y, i) == array(y, group[0])).all();
      }
    }
    for (Index g = 0; g < std::ssize(groups); ++g) {
      const std::size_t size = groups[std::size_t(g)].size();
      if (size > 0) alike_[constant ? 0 : size].push_back(g);
    }
  }

  // For each row, the row whose responses it takes.
  std::vector<Index> draw(std::mt19937_64 random) const {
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
  const Validator validator(data, options, folds, permutations + 1);
  const Matrix y = copy_of(data.y);
  const Shuffler shuffler(y, groups);
  const Index m = y.cols, counts = validator.components();
  Matrix press(permutations + 1, counts * m);
  const Stage stage("permuting", press.rows);
  parallel_for(press.rows, kParallelWork * double(permutations), [&](Index b) {
    const Matrix shuffled =
        b == 0 ? Matrix() : copy_of(source(y), shuffler.draw(random_stream(seed, b)));
    const Source responses = source(b == 0 ? y : shuffled);
    const Matrix predictions = validator.run(responses).predictions;
    const Errors errors =
        pooled_errors(source(predictions.row_range(1, counts)), responses, nullptr);
    array(Span{press.row(b), counts, m, m}) = array(errors.squares);
    stage.advance(1);
  });
  return press;
}

}  // namespace latentfit
