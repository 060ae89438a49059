// Finds a rank's ghosts, and turns internal numbers into slots.
#pragma once

#include <cstdint>

#include "graphbsp/partition/detail/sparse_bitset.hpp"
#include "graphbsp/vertex/ghosts.hpp"

namespace graphbsp {

/// Collective.
Ghosts find_ghosts(const Graph& graph, Direction direction);

class SlotIndex {
 public:
  /// Of `find_ghosts`, and then of a SlotIndex.
  static Footprint footprint(const GraphShare& share, Direction direction);

  explicit SlotIndex(const Ghosts& ghosts);

  /// The number must be of an owned vertex or of a ghost.
  std::uint32_t operator()(std::uint32_t number) const {
    return numbers_are_slots_ ? number : slots_.number_of(number);
  }
  /// A copy of rows of numbers, with slots in their place. Slots rise with numbers, so the rows
  /// stay sorted.
  Adjacency translate(const Adjacency& edges, Residence residence, bool with_weights) const;

 private:
  bool numbers_are_slots_;
  SparseBitset slots_;
};

}  // namespace graphbsp
