// Sorts edges that come in any order into an Adjacency, within the memory budget.
#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/core/stash.hpp"
#include "graphbsp/graph/adjacency.hpp"

namespace graphbsp {

/// An edge as a sort key: row, then neighbour, then weight.
using Arc = std::uint64_t;
using WeightedArc = WideKey;

template <class A>
A make_arc(std::uint32_t row, std::uint32_t neighbor, Weight weight = 1) {
  const Arc ends = Arc{row} << 32 | neighbor;
  if constexpr (std::is_same_v<A, Arc>) {
    return ends;
  } else {
    return {std::bit_cast<std::uint64_t>(weight), ends};  // weights are never negative
  }
}

inline Arc ends_of(Arc arc) { return arc; }
inline Arc ends_of(const WeightedArc& arc) { return arc.high; }
inline std::uint32_t row_of(const auto& arc) { return ends_of(arc) >> 32; }

struct AdjacencyShape {
  std::uint32_t first_row = 0;  // subtracted from each arc's row
  std::uint32_t rows = 0;
  std::uint64_t expected_edges = 0;  // a rough figure will do
  WeightWidth weights = WeightWidth::kNone;
  Residence residence = Residence::kMemory;
  bool merge_repeats = false;  // and sum their weights
};

/// Of an Adjacency of this shape, and of building it. `hub_edges` are those of its longest rows.
Footprint built_footprint(const AdjacencyShape& shape, std::uint64_t hub_edges);
/// What the builder holds while arcs are added, beside those.
std::uint64_t tail_bytes(const AdjacencyShape& shape);

/// A is Arc, or WeightedArc where the shape has weights.
template <class A>
class AdjacencyBuilder {
 public:
  explicit AdjacencyBuilder(const AdjacencyShape& shape);

  /// Safe from the threads of a parallel_for.
  void add(std::span<const A> arcs);
  /// For a caller that chooses once it knows how many arcs there are.
  void set_residence(Residence residence) { shape_.residence = residence; }
  Adjacency finish();

  std::uint64_t added() const { return added_; }  // once finished

 private:
  /// One thread's unfinished piece of each bucket, and its finished ones.
  struct Tails {
    Buffer<A> arcs;
    std::vector<std::uint32_t> filled;
    std::vector<std::vector<Stash::Piece>> pieces;
  };
  struct SortedBucket {
    std::span<A> arcs;
    std::uint64_t first_edge = 0;
  };

  void flush(Tails& tails, std::size_t bucket);
  void sort_bucket(std::size_t bucket, SortedBucket& sorted);
  void store_bucket(std::size_t bucket, const SortedBucket& sorted,
                    Adjacency::Arrays& arrays) const;

  AdjacencyShape shape_;
  int row_bits_;  // a bucket has 2^row_bits_ rows
  std::size_t buckets_;
  memory::Grant long_tails_;
  std::uint32_t tail_arcs_;
  Stash stash_;
  PerThread<Tails> tails_;
  std::uint64_t added_ = 0;
};

}  // namespace graphbsp
