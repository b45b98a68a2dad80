// Lists of rows, and folds, from NumPy arrays.
#pragma once

#include <vector>

#include "arrays.hpp"
#include "regression/operators.hpp"

namespace latentfit::bindings {

using Indices = py::array_t<Index, py::array::c_style>;
using ListArrays = std::pair<Indices, Indices>;

inline std::vector<Index> vector_of(const Indices& values) {
  return {values.data(), values.data() + values.size()};
}

inline Indices array_of(const std::vector<Index>& values) {
  return Indices(std::ssize(values), values.data());
}

// Lists of rows, stored end to end: list f is rows[starts[f]:starts[f + 1]]. They are copied, so
// that another Python thread cannot change them once they have been checked.
class Lists {
 public:
  explicit Lists(const ListArrays& lists)
      : rows_(lists.first.data(), lists.first.data() + lists.first.size()),
        starts_(lists.second.data(), lists.second.data() + lists.second.size()) {
    if (starts_.empty() || starts_.front() < 0 || starts_.back() > std::ssize(rows_) ||
        !std::ranges::is_sorted(starts_)) {
      throw py::value_error("the folds' starts do not fit their rows");
    }
  }

  std::size_t size() const { return starts_.size() - 1; }
  Rows operator[](std::size_t f) const {
    return {rows_.data() + starts_[f], rows_.data() + starts_[f + 1]};
  }

 private:
  std::vector<Index> rows_, starts_;
};

// Lists whose rows are checked to be below `count`.
struct Groups {
  Groups(const ListArrays& members, Index count) : lists(members) {
    for (std::size_t g = 0; g < lists.size(); ++g) {
      rows.push_back(lists[g]);
      if (std::ranges::any_of(lists[g], [&](Index i) { return i < 0 || i >= count; })) {
        throw py::value_error("a group has a row out of range");
      }
    }
  }

  Lists lists;
  std::vector<Rows> rows;
};

class Folds {
 public:
  Folds(const ListArrays& left_out, const ListArrays& predicted)
      : left_out_(left_out), predicted_(predicted), folds_(left_out_.size()) {
    if (left_out_.size() != predicted_.size()) throw py::value_error("the fold counts differ");
    for (std::size_t f = 0; f < folds_.size(); ++f) {
      folds_[f] = {left_out_[f], predicted_[f], Index(f)};
    }
  }

  operator std::span<const Fold>() const { return folds_; }

 private:
  Lists left_out_, predicted_;
  std::vector<Fold> folds_;
};

}  // namespace latentfit::bindings
