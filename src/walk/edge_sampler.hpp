// Picks an out-edge in constant time, uniformly or in proportion to weight (Walker's alias method).
//
// A pick has two halves, so that a kernel can have many under way: `choose` needs only the row's
// offsets, and `target` makes the one random read of the edges.
#pragma once

#include <cstdint>

#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/core/stored_array.hpp"
#include "graphbsp/graph/adjacency.hpp"
#include "graphbsp/run/job.hpp"

namespace graphbsp {

/// Prefetches both of a row's offsets. For one row in 16 they lie in different cache lines, and
/// that miss would cost more than the 16 extra prefetches.
inline void prefetch_offsets(const std::uint32_t* offsets, std::uint32_t row) {
  prefetch(offsets + row);
  prefetch(offsets + row + 1);
}

/// One for each edge. A row whose weights are all 0 leads to kNoNumber.
struct AliasCell {
  std::uint32_t threshold;  // a random `Pick::coin` below it takes `own`, else `alias`
  std::uint32_t own;
  std::uint32_t alias;
};

struct Pick {
  std::uint32_t edge;  // within the block
  std::uint32_t coin;
};

struct SamplerBlock : EdgeBlock {
  const AliasCell* cells;  // null without weights

  /// From 32 random bits. Meaningless for a row with no edge.
  Pick choose(std::uint32_t row, std::uint32_t bits) const {
    return choose(offsets[row], degree(row), bits);
  }
  Pick choose(std::uint32_t offset, std::uint32_t degree, std::uint32_t bits) const {
    const std::uint64_t position = std::uint64_t{bits} * degree;
    return {static_cast<std::uint32_t>(offset - first_edge + (position >> 32)),
            static_cast<std::uint32_t>(position)};
  }

  void prefetch_row(std::uint32_t row) const { prefetch_offsets(offsets, row); }

  /// An edge is read once, so it should not push anything else out of the caches.
  template <bool kWeighted>
  void prefetch_edge(std::uint32_t edge) const {
    if constexpr (kWeighted) {
      prefetch<Access::kReadOnce>(&cells[edge].threshold);
      prefetch<Access::kReadOnce>(&cells[edge].alias);
    } else {
      prefetch<Access::kReadOnce>(neighbors + edge);
    }
  }

  template <bool kWeighted>
  std::uint32_t target(Pick pick) const {
    if constexpr (kWeighted) {
      const AliasCell& cell = cells[pick.edge];
      const std::uint32_t takes_own = -static_cast<std::uint32_t>(pick.coin < cell.threshold);
      return cell.alias ^ ((cell.own ^ cell.alias) & takes_own);  // a branch would be mispredicted
    } else {
      return neighbors[pick.edge];
    }
  }
};

class EdgeSampler {
 public:
  struct Space {
    BlockSpace edges;
    Buffer<AliasCell> cells;
  };

  /// Follows the weights if `edges` has any. `edges` must outlive the sampler.
  explicit EdgeSampler(const Adjacency& edges);

  /// Of the graph's out-edges. It is built once, and kept with the graph.
  static const EdgeSampler& of(const Graph& graph);

  static Footprint footprint(const GraphShare& share);

  const Adjacency& edges() const { return *edges_; }
  bool weighted() const { return !cells_.empty(); }
  /// Whether all edges are in memory, as block 0.
  bool in_memory() const {
    return edges_->residence() == Residence::kMemory && edges_->blocks().size() == 1;
  }
  /// The row's total weight, or its degree without weights. 0 marks a dead end.
  double out_weight(std::uint32_t row) const {
    return weighted() ? out_weights_[row] : edges_->degree(row);
  }
  void prefetch_out_weight(std::uint32_t row) const {
    if (weighted()) return prefetch(out_weights_.data() + row);
    prefetch_offsets(edges_->arrays().offsets.data(), row);
  }

  SamplerBlock block(std::size_t index, Space& space) const;
  SamplerBlock row(std::uint32_t row, Space& space) const;
  /// Whether so few rows are wanted that reading each alone beats reading blocks.
  bool prefers_rows(std::uint64_t rows_wanted, std::uint64_t their_edges = 0) const;

 private:
  SamplerBlock with_cells(const EdgeBlock& edges, Space& space) const;

  const Adjacency* edges_;
  StoredArray<AliasCell> cells_;
  Buffer<double> out_weights_;
};

}  // namespace graphbsp
