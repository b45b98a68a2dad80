#include "path/structure.hpp"

#include <algorithm>
#include <stdexcept>

namespace latentfit::path {

Index Blocks::largest() const {
  Index most = 0;
  for (Index q = 0; q < count(); ++q) most = std::max(most, size(q));
  return most;
}

Structure::Structure(const std::vector<Index>& sizes, std::vector<Arrow> arrows,
                     const std::vector<double>& design)
    : paths(std::move(arrows)) {
  for (const Index size : sizes) {
    if (size < 1) throw std::invalid_argument("a block has no indicators");
    blocks.append(size);
  }
  const Index count = blocks.count();
  if (count < 2 || !(design.empty() || std::ssize(design) == count * count)) {
    throw std::invalid_argument("a model needs two blocks or more, and a design of that size");
  }
  links = Matrix::zeros(count, count);
  neighbours.resize(count);
  predecessors.resize(count);
  incoming.resize(count);
  for (Index i = 0; i < std::ssize(paths); ++i) {
    const auto [from, to] = paths[i];
    if (std::min(from, to) < 0 || std::max(from, to) >= count || links(from, to) != 0) {
      throw std::invalid_argument("a path is out of range or repeated");
    }
    links(from, to) = links(to, from) = 1;
    predecessors[to].push_back(from);
    incoming[to].push_back(i);
  }
  for (Index q = 0; q < count; ++q) {
    for (Index k = 0; k < count; ++k) {
      if (!design.empty()) links(q, k) = design[q * count + k];
      if (links(q, k) != 0) neighbours[q].push_back(k);
    }
    if (!predecessors[q].empty()) endogenous.push_back(q);
  }
  sort();
  list_effects();
  list_chains();
}

Structure Structure::copy() const {
  std::vector<Index> sizes;
  std::vector<double> design;
  for (Index q = 0; q < blocks.count(); ++q) {
    sizes.push_back(blocks.size(q));
    design.insert(design.end(), links.row(q), links.row(q) + links.cols);
  }
  return {sizes, paths, design};
}

void Structure::sort() {
  std::vector<bool> placed(blocks.count());
  for (Index before = -1; std::ssize(order) < blocks.count();) {
    if (std::ssize(order) == before) throw std::invalid_argument("the paths form a cycle");
    before = std::ssize(order);
    for (Index q = 0; q < blocks.count(); ++q) {
      if (placed[q] || !std::ranges::all_of(predecessors[q], [&](Index k) { return placed[k]; })) {
        continue;
      }
      placed[q] = true;
      order.push_back(q);
    }
  }
}

void Structure::list_effects() {
  enum { kDirect = 1, kMediated = 2 };
  const Index count = blocks.count();
  for (Index from = 0; from < count; ++from) {
    std::vector<int> how(count);
    for (const Index to : order) {
      for (const Index k : predecessors[to])
        how[to] |= k == from ? kDirect : how[k] ? kMediated : 0;
    }
    for (Index to = 0; to < count; ++to) {
      if (how[to]) reached.push_back({from, to});
      if (how[to] & kMediated) mediated.push_back({from, to});
    }
  }
}

void Structure::list_chains() {
  const Index direct = std::ssize(paths);
  std::vector<std::vector<Index>> outgoing(blocks.count());
  for (Index i = 0; i < direct; ++i) outgoing[paths[i].from].push_back(i);
  for (Index head = 0; head < direct + std::ssize(chains); ++head) {
    const Index end = paths[head < direct ? head : chains[head - direct].last].to;
    for (const Index last : outgoing[end]) chains.push_back({head, last});
    if (std::ssize(chains) > kMostChains) return chains.clear();
  }
}

}  // namespace latentfit::path
