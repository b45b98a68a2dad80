// Rows that must stay together in cross-validation, and folds made of them.
#pragma once

#include <vector>

#include "regression/operators.hpp"

namespace latentfit {

inline constexpr Index kDefaultFolds = 10;

// Numbers the groups of rows that share an id or an identical spectrum, from 0 in order of first
// appearance. `ids` is any number of labellings, end to end, each with one per row. If x has no
// columns, only the ids count.
std::vector<Index> link_rows(const Source& x, std::span<const Index> ids);

// Folds that each leave out and predict the rows of one label.
class LabelledFolds {
 public:
  explicit LabelledFolds(std::span<const Index> labels);
  // Venetian blinds over groups that are numbered from 0; fewer than `count` if groups are few.
  static LabelledFolds interleaved(std::span<const Index> groups, Index count);

  std::span<const Fold> folds() const { return folds_; }

 private:
  std::unique_ptr<Index[]> rows_;
  std::vector<Fold> folds_;
};

}  // namespace latentfit
