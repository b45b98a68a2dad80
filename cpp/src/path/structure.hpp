// The shape of a path model: J indicators in Q blocks, and the arrows between the blocks.
#pragma once

#include <vector>

#include "support/matrix.hpp"

namespace latentfit::path {

// Block q holds the indicators from starts[q] up to starts[q + 1].
struct Blocks {
  std::vector<Index> starts{0};

  Index count() const { return std::ssize(starts) - 1; }
  Index indicators() const { return starts.back(); }
  Index first(Index q) const { return starts[q]; }
  Index size(Index q) const { return starts[q + 1] - starts[q]; }
  Index largest() const;
  void append(Index size) { starts.push_back(starts.back() + size); }

  Span columns(Span a, Index q) const { return a.col_range(first(q), size(q)); }
  Span diagonal(Span a, Index q) const { return columns(a, q).row_range(first(q), size(q)); }
};

struct Arrow {
  Index from, to;
};

// A chain of two or more paths. `head` is all but its last: a path's number, or the number of an
// earlier chain plus the count of paths.
struct Chain {
  Index head, last;
};

// The count of chains can grow as 2^Q. Past this many, none is listed.
inline constexpr Index kMostChains = 5000;

struct Structure {
  // Throws std::invalid_argument for an empty block, a path out of range or a cycle. `design` is
  // Q x Q, row by row. If it is empty, blocks are linked where a path joins them.
  Structure(const std::vector<Index>& sizes, std::vector<Arrow> arrows,
            const std::vector<double>& design);

  Structure copy() const;

  Blocks blocks;
  std::vector<Arrow> paths;
  Matrix links;                                  // Q x Q, symmetric
  std::vector<std::vector<Index>> neighbours;    // where `links` is not zero
  std::vector<std::vector<Index>> predecessors;  // per construct
  std::vector<std::vector<Index>> incoming;      // the numbers of the paths from those
  std::vector<Index> order;                      // causes before their effects
  std::vector<Index> endogenous;
  std::vector<Arrow> reached, mediated;  // pairs joined by one path or more, and by two or more
  std::vector<Chain> chains;

 private:
  void sort();
  void list_effects();
  void list_chains();
};

}  // namespace latentfit::path
