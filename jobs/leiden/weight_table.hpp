// Sums the weights of edges by the group at their far ends.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "graphbsp/core/random.hpp"
#include "graphbsp/partition/detail/route_arcs.hpp"
#include "jobs/leiden/edge_batch.hpp"

namespace graphbsp::leiden {

/// A hash table that is sized anew for each use, so that a short row stays in the nearest cache.
class WeightTable {
 public:
  /// Its size is a power of two, which can take this much more.
  static constexpr std::size_t kBytesPerEdge = 36;
  static constexpr std::size_t kReserveBytesPerEdge = 36;

  /// Sums the rows from `first` to before `end`. Calls `ahead(group)` some edges before it meets
  /// the group.
  template <class Ahead>
  void sum(const EdgeBatch& batch, std::size_t first, std::size_t end, Ahead&& ahead) {
    const std::size_t stop = batch.begin(end);
    const std::size_t size = std::bit_ceil(std::max(kMinCells, 2 * (stop - batch.begin(first))));
    if (size > cells_.size()) {
      cells_.assign(size, {});
      used_.resize(size / 2 + 1);
    }
    shift_ = 64 - std::countr_zero(size);
    const Finder find = finder();
    const std::uint32_t* const groups = batch.groups();
    const Units* const units = batch.units();
    Used* used = used_.data();
    for (std::size_t edge = batch.begin(first); edge < stop; ++edge) {
      ahead(groups[edge + EdgeBatch::kEdgesAhead]);
      const std::uint32_t key = groups[edge] + 1;
      Cell& cell = find(key);
      *used = {&cell};
      used += cell.key == 0;
      cell.key = key;
      cell.units += units[edge];
    }
    used_count_ = used - used_.data();
  }

  Units units_to(std::uint32_t group) { return finder()(group + 1).units; }

  /// Calls `visit(group, units)` for each group, in the order of their first edges, and empties the
  /// table.
  template <class Visit>
  void drain(Visit&& visit) {
    for (const auto [cell] : std::span(used_.data(), used_count_)) {
      const Cell found = std::exchange(*cell, {});
      visit(found.key - 1, found.units);
    }
  }

 private:
  static constexpr std::size_t kMinCells = 2048;

  struct Cell {
    std::uint32_t key = 0;  // the group plus 1, or 0 where the cell is free
    Units units = 0;
  };
  struct Used {
    Cell* cell;
  };

  /// The cell that has a key, or that would.
  struct Finder {
    Cell* cells;
    int shift;

    Cell& operator()(std::uint32_t key) const {
      std::size_t at = key * kGoldenRatio >> shift;
      // Probe while the cell is in use and has another key. As two branches neither test could be
      // predicted, but their conjunction, a collision, is rare.
      while (std::min(cells[at].key, cells[at].key ^ key) != 0) at = (at + 1) & UINT64_MAX >> shift;
      return cells[at];
    }
  };
  Finder finder() { return {cells_.data(), shift_}; }

  Buffer<Cell> cells_;
  int shift_ = 0;
  Buffer<Used> used_;
  std::size_t used_count_ = 0;
};

/// What a thread needs to weigh the edges of some vertices.
struct Workspace {
  /// Of all threads.
  static Footprint footprint(const GraphShare& share) {
    const std::uint64_t edges = std::min(share.edges, share.hub_edges + kTaskArcs * thread_count());
    return {.fixed_bytes = edges * (EdgeBatch::kBytesPerEdge + WeightTable::kBytesPerEdge),
            .reserve_bytes = edges * WeightTable::kReserveBytesPerEdge};
  }

  EdgeBatch batch;
  WeightTable table;
};

}  // namespace graphbsp::leiden
