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

/// A source or a weighted set for each row. The same on every rank.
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

 private:
  Buffer<Seed> seeds_;
  Buffer<std::uint64_t> first_{1, 0};
};

}  // namespace graphbsp
