// Where the walks of some rows begin.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/ids.hpp"

namespace graphbsp {

struct Seed {
  VertexNumber vertex;
  double share;
};

/// Some vertices for each row of a window.
struct RowVertices {
  Buffer<VertexNumber> vertices;
  Buffer<std::uint64_t> first{1, 0};  // by row, and the total last

  /// In rising order, each once. Rows beyond the last one listed have none.
  std::span<const VertexNumber> operator[](std::size_t row) const {
    if (row + 1 >= first.size()) return {};
    return vertices.span().subspan(first[row], first[row + 1] - first[row]);
  }
};

/// A source or a weighted set for each row. These are the same on every rank.
class Starts {
 public:
  std::size_t size() const { return first_.size() - 1; }
  /// In rising order, each vertex once, with shares that add up to 1.
  std::span<const Seed> operator[](std::size_t row) const {
    return seeds_.span().subspan(first_[row], first_[row + 1] - first_[row]);
  }

  void add(VertexNumber source) {
    seeds_.push_back({source, 1});
    first_.push_back(seeds_.size());
  }
  /// Shares are relative, not negative and not all 0. A vertex may occur more than once.
  void add(std::span<const Seed> seeds);

  /// Those of this rank's vertices that a row must not rank.
  RowVertices excluded;

 private:
  Buffer<Seed> seeds_;
  Buffer<std::uint64_t> first_{1, 0};
};

}  // namespace graphbsp
