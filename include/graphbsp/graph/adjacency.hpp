// Edges in compressed rows, read block by block so that one kernel serves memory and disk.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/footprint.hpp"
#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/core/range_index.hpp"
#include "graphbsp/core/stored_array.hpp"

namespace graphbsp {

/// How weights are stored; the value is their size in bytes. Narrow only where nothing is lost.
enum class WeightWidth { kNone = 0, kNarrow = 4, kWide = 8 };

/// Some consecutive rows with their edges in memory. Edges are indexed from the block's first.
struct EdgeBlock {
  std::uint32_t first_row;
  std::uint32_t end_row;
  std::uint64_t first_edge;      // within the whole adjacency
  const std::uint32_t* offsets;  // by row, of the whole adjacency
  const std::uint32_t* neighbors;
  const float* narrow_weights;  // at most one of these two is set
  const double* wide_weights;

  std::uint32_t begin(std::uint32_t row) const {
    return offsets[row] - static_cast<std::uint32_t>(first_edge);
  }
  std::uint32_t end(std::uint32_t row) const { return begin(row + 1); }
  std::uint32_t degree(std::uint32_t row) const { return offsets[row + 1] - offsets[row]; }
  std::uint32_t edge_count() const { return begin(end_row); }
  std::span<const std::uint32_t> neighbors_of(std::uint32_t row) const {
    return {neighbors + begin(row), degree(row)};
  }
  /// The first and the last cache line of a row. The CPU follows a longer row by itself.
  template <bool kWithWeights>
  [[gnu::always_inline]] void prefetch_edges(std::uint32_t row) const {
    const auto both_ends = [&](const auto* by_edge) {
      prefetch(by_edge + begin(row));
      prefetch(by_edge + end(row));
    };
    both_ends(neighbors);
    if (kWithWeights && narrow_weights != nullptr) both_ends(narrow_weights);
    if (kWithWeights && wide_weights != nullptr) both_ends(wide_weights);
  }
  /// 1 where there are no weights.
  Weight weight(std::uint32_t edge) const {
    if (narrow_weights != nullptr) return narrow_weights[edge];
    return wide_weights != nullptr ? wide_weights[edge] : 1;
  }
  Weight total_weight(std::uint32_t row) const {
    if (narrow_weights == nullptr && wide_weights == nullptr) return degree(row);
    Weight total = 0;
    for (std::uint32_t edge = begin(row); edge < end(row); ++edge) total += weight(edge);
    return total;
  }
};

/// Returns the total of a vertex's weights, or throws if it is too large or too small to divide
/// a score by.
Weight checked_total(Weight total);
inline Weight checked_total(const EdgeBlock& block, std::uint32_t row) {
  return checked_total(block.total_weight(row));
}

/// Holds a block that had to be read from disk. It stays empty for edges in memory.
struct BlockSpace {
  Buffer<std::uint32_t> neighbors;
  Buffer<float> narrow_weights;
  Buffer<double> wide_weights;
};

/// A row's edges are sorted by neighbour, then by weight.
class Adjacency {
 public:
  /// A thread that reads rows by itself takes up to this many edges at a time, or one row.
  static constexpr std::uint64_t kStretchEdges = 1 << 16;

  struct Arrays {
    /// The low 32 bits of each row's 64-bit offset, and of the total. No row and no block has
    /// 2^32 edges, so differences are exact, and each block knows its full offset.
    Buffer<std::uint32_t> offsets{1, 0};
    StoredArray<std::uint32_t> neighbors;
    StoredArray<float> narrow_weights;
    StoredArray<double> wide_weights;
  };

  Adjacency() : Adjacency(Arrays{}) {}
  explicit Adjacency(Arrays arrays);

  static Footprint footprint(std::uint64_t rows, std::uint64_t edges, WeightWidth weights);
  /// On disk, the most edges that all threads have in their BlockSpaces at once.
  static std::uint64_t edges_being_read(std::uint64_t edges, std::uint64_t hub_edges);

  const Arrays& arrays() const { return arrays_; }
  std::uint32_t row_count() const { return arrays_.offsets.size() - 1; }
  std::uint64_t edge_count() const { return arrays_.neighbors.size(); }
  Residence residence() const { return arrays_.neighbors.residence(); }
  std::uint32_t degree(std::uint32_t row) const {
    return arrays_.offsets[row + 1] - arrays_.offsets[row];
  }

  /// The rows of each block. Edges in memory are one block, or one for every 2^32 of them.
  const RangeIndex& blocks() const { return blocks_; }
  /// Valid until `space` is used again.
  EdgeBlock block(std::size_t index, BlockSpace& space) const;
  void read_ahead(std::size_t index) const;
  /// Of its first edges, if those are in memory.
  void prefetch_row(std::uint32_t row) const;
  /// A block of one row, for scattered look-ups.
  EdgeBlock row(std::uint32_t row, BlockSpace& space) const { return rows(row, row + 1, space); }
  /// The same for some rows of one block.
  EdgeBlock rows(std::uint32_t first, std::uint32_t end, BlockSpace& space) const;

  /// Some consecutive edges, whatever rows they are in. The block has no rows.
  EdgeBlock edges_from(std::uint64_t first_edge, std::size_t count, BlockSpace& space) const;

  /// Calls `visit(block)` in order for each block whose index is `wanted`. The disk fetches the
  /// next one meanwhile.
  template <class Wanted, class Visit>
  void for_each_block(Wanted&& wanted, Visit&& visit) const {
    const auto first_wanted = [&](std::size_t index) {
      while (index < blocks_.size() && !wanted(index)) ++index;
      return index;
    };
    BlockSpace space;
    for (std::size_t index = first_wanted(0); index < blocks_.size();) {
      const std::size_t next = first_wanted(index + 1);
      const EdgeBlock edges = block(index, space);
      if (next < blocks_.size()) read_ahead(next);
      visit(edges);
      index = next;
    }
  }
  template <class Visit>
  void for_each_block(Visit&& visit) const {
    for_each_block([](std::size_t) { return true; }, visit);
  }

 private:
  EdgeBlock fetch(std::uint32_t first_row, std::uint32_t end_row, std::uint64_t first_edge,
                  BlockSpace& space) const;

  Arrays arrays_;
  RangeIndex blocks_;
  std::vector<std::uint64_t> first_edge_;  // by block, and the total last
};

}  // namespace graphbsp
