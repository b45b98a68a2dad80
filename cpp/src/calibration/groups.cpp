#include "calibration/groups.hpp"

#include <cstring>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "preprocess/recipe.hpp"

namespace latentfit {

std::vector<Index> link_rows(const Source& x, std::span<const Index> ids) {
  const std::size_t n = std::size_t(x.rows), bytes = std::size_t(x.cols) * sizeof(double);
  std::vector<std::size_t> hashes(n), parent(n);
  for_each_row(x, 32.0 * double(x.cols + 1), [&] {
    return [&, values = Matrix(1, x.cols)](Index i, const Source& row) {
      load(row, 1, 0, values);
      hashes[std::size_t(i)] =
          std::hash<std::string_view>()({reinterpret_cast<char*>(values.data), bytes});
    };
  });
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::size_t i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  // The earliest row is its group's root.
  const auto join = [&](std::size_t a, std::size_t b) {
    a = root(a), b = root(b);
    parent[std::max(a, b)] = std::min(a, b);
  };
  std::unordered_map<std::size_t, std::size_t> first_with_hash;
  for (std::size_t start = 0; start < ids.size(); start += n) {
    std::unordered_map<Index, std::size_t> first_with_id;
    for (std::size_t i = 0; i < n; ++i)
      join(i, first_with_id.try_emplace(ids[start + i], i).first->second);
  }
  const Matrix pair(2, x.cols);
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t twin = first_with_hash.try_emplace(hashes[i], i).first->second;
    if (twin == i || x.cols == 0) continue;
    const Index rows[] = {Index(twin), Index(i)};
    load(x, Rows(rows), 0, pair);
    if (std::memcmp(pair.row(0), pair.row(1), bytes) == 0) join(i, twin);
  }
  std::vector<Index> groups(n);
  Index count = 0;
  for (std::size_t i = 0; i < n; ++i) groups[i] = root(i) == i ? count++ : groups[root(i)];
  return groups;
}

LabelledFolds::LabelledFolds(std::span<const Index> labels) : rows_(new Index[labels.size()]) {
  const std::span rows(rows_.get(), labels.size());
  const auto label = [&](Index row) { return labels[std::size_t(row)]; };
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::stable_sort(rows, {}, label);
  for (std::size_t first = 0, last = 0; first < rows.size(); first = last) {
    while (last < rows.size() && label(rows[last]) == label(rows[first])) ++last;
    const Rows members = rows.subspan(first, last - first);
    folds_.push_back({members, members, std::ssize(folds_)});
  }
}

LabelledFolds LabelledFolds::interleaved(std::span<const Index> groups, Index count) {
  std::vector<Index> labels(groups.begin(), groups.end());
  for (Index& label : labels) label %= count;
  return LabelledFolds(labels);
}

}  // namespace latentfit
