// Made-up graphs. The edges of each item are a function of the seed and the item alone, so any
// number of ranks can make them in parallel.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace graphbsp {

enum class Shape { kKronecker, kSocial, kGrid, kUniform, kStar, kChain, kBipartite };

class ShapeMaker {
 public:
  using Edges = std::vector<std::pair<std::uint32_t, std::uint32_t>>;

  /// There are 2^scale ids, and as many items.
  ShapeMaker(Shape shape, int scale, std::uint32_t edge_factor, std::uint64_t seed)
      : shape_(shape), scale_(scale), edge_factor_(edge_factor), seed_(seed) {}

  std::uint64_t items() const { return std::uint64_t{1} << scale_; }
  void add_edges(std::uint64_t item, Edges& edges) const;
  /// 1 to 255, and the same in both directions.
  std::uint32_t weight(std::uint32_t source, std::uint32_t target) const;

 private:
  struct Community {
    std::uint64_t first;
    std::uint64_t size;
  };

  std::uint32_t shuffled(std::uint64_t vertex) const;
  Community community_of(std::uint64_t vertex) const;
  void add_kronecker(std::uint64_t item, Edges& edges) const;
  void add_social(std::uint64_t vertex, Edges& edges) const;
  void add_grid(std::uint64_t vertex, Edges& edges) const;

  Shape shape_;
  int scale_;
  std::uint32_t edge_factor_;
  std::uint64_t seed_;
};

}  // namespace graphbsp
