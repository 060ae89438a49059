// A graph's edges by their targets. Row v has the internal numbers of the sources of slot v's
// in-edges, just as the out-edges have those of its targets.
#pragma once

#include <cstdint>
#include <optional>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// Collective. They are read from a prepared graph that has them, or else sorted, and are then kept
/// with the graph. An undirected graph's out-edges serve as they are.
const Adjacency& in_edges(const Graph& graph, bool with_weights);
Footprint in_edges_footprint(const GraphShare& share, bool with_weights);
/// Whether `in_edges` would return at once.
bool has_in_edges(const Graph& graph, bool with_weights);

/// Collective. The in-degrees by slot, if a prepared graph has them. No edge is read.
std::optional<Buffer<std::uint32_t>> stored_in_degrees(const Graph& graph);

}  // namespace graphbsp
