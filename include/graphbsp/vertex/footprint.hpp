// The footprint of a result, and the sizes of the engine's parts as plain numbers, for a job that
// fills in a Footprint's fields itself. Adding up the parts' own `footprint`s is more exact.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/engine.hpp"

namespace graphbsp {

/// /vertex, and as many more datasets of 8 bytes a vertex.
Footprint result_footprint(const GraphShare& share, std::uint64_t columns);

// For Footprint::fixed_bytes.

/// A value for each vertex and ghost, and the plan by which ghosts get theirs. Ghosts are counted
/// as if the edges that leave their block of ids fell at random.
std::uint64_t slot_bytes(const GraphShare& share, std::uint64_t value_bytes);
/// A Spread from all vertices.
std::uint64_t pull_bytes(const GraphShare& share, std::uint64_t message_bytes);
/// A Frontier, and a Spread from it.
std::uint64_t push_bytes(const GraphShare& share, std::uint64_t message_bytes);
/// Buckets, and a Spread from them.
std::uint64_t bucket_bytes(const GraphShare& share);

/// For Footprint::edge_bytes and sort_bytes.
struct LayoutBytes {
  std::uint64_t edges = 0;
  std::uint64_t sorting = 0;

  /// For a job whose arrays are made only when the sorting is over, and so take its place.
  std::uint64_t sorting_beyond(std::uint64_t arrays) const {
    return sorting > arrays ? sorting - arrays : 0;
  }
};
/// For a Spread from all vertices.
LayoutBytes tile_bytes(const GraphShare& share);
/// For VertexEngine::neighbors, without weights.
LayoutBytes neighbor_bytes(const GraphShare& share, Direction direction);

/// For Footprint::optional_bytes, under a rule that grades its messages.
std::uint64_t grade_bytes(const GraphShare& share);

/// For Footprint::output_bytes: /vertex and as many more datasets.
std::uint64_t result_bytes(const GraphShare& share, std::uint64_t columns);

}  // namespace graphbsp
