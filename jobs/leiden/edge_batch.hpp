// The edges of some vertices, each with the group at its far end.
//
// Looking a group up is a random read. Done while the weights are summed, each would wait for the
// one before; in one loop over a whole batch, they overlap.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "graphbsp/core/prefetch.hpp"
#include "jobs/leiden/level.hpp"

namespace graphbsp::leiden {

class EdgeBatch {
 public:
  /// So many groups past the last edge may be read, for prefetching.
  static constexpr std::size_t kEdgesAhead = 48;
  static constexpr std::size_t kBytesPerEdge = 2 * sizeof(std::uint32_t) + sizeof(Units);

  void clear() {
    slots_.clear();
    units_.clear();
    bounds_.assign(1, 0);
  }

  /// Adds a row with the vertex's edges, except for loops.
  void add_row(const Level& level, const EdgeBlock& block, Vertex vertex) {
    const std::uint32_t self = level.ghosts().slot(vertex);
    std::size_t count = slots_.size();
    resize(count + block.degree(raw(vertex)));
    level.for_each_edge(
        block, vertex,
        [&, slots = slots_.data(), all_units = units_.data()](auto slot, Units units) {
          slots[count] = slot;
          all_units[count] = units;
          count += slot != self;
        });
    resize(count);
    bounds_.push_back(count);
  }

  void look_up(const std::uint32_t* group_by_slot) {
    groups_.resize(slots_.size() + kEdgesAhead);
    std::uint32_t* const groups = groups_.data();
    const std::uint32_t* const slots = slots_.data();
    with_prefetch(
        slots_.size(), [=](std::size_t edge) { prefetch(group_by_slot + slots[edge]); },
        [=](std::size_t edge) { groups[edge] = group_by_slot[slots[edge]]; });
    std::fill_n(groups + slots_.size(), kEdgesAhead, 0);
  }

  /// Drops from each row the edges that do not lead to `group_of(row)`. Look the rest up anew.
  template <class GroupOf>
  void keep_only(GroupOf&& group_of) {
    std::size_t kept = 0;
    for (std::size_t row = 0, edge = 0; row < row_count(); ++row) {
      const std::uint32_t wanted = group_of(row);
      for (const std::size_t stop = bounds_[row + 1]; edge < stop; ++edge) {
        slots_[kept] = slots_[edge];
        units_[kept] = units_[edge];
        kept += groups_[edge] == wanted;
      }
      bounds_[row + 1] = kept;
    }
    resize(kept);
  }

  std::size_t row_count() const { return bounds_.size() - 1; }
  /// A row's edges run from its `begin` to the next row's.
  std::size_t begin(std::size_t row) const { return bounds_[row]; }
  const std::uint32_t* slots() const { return slots_.data(); }
  const std::uint32_t* groups() const { return groups_.data(); }
  const Units* units() const { return units_.data(); }

 private:
  void resize(std::size_t edges) {
    slots_.resize(edges);
    units_.resize(edges);
  }

  Buffer<std::uint32_t> slots_;
  Buffer<Units> units_;
  Buffer<std::uint32_t> groups_;
  Buffer<std::size_t> bounds_;
};

}  // namespace graphbsp::leiden
