// How many edges, or how much weight, each vertex has. Every stored edge counts, a loop too.
#pragma once

#include <cstdint>

#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

/// Collective. The vertex with the most out-edges.
VertexNumber find_hub(const Graph& graph);

/// Collective.
VertexArray<std::uint64_t> in_degrees(const Graph& graph);
Footprint in_degrees_footprint(const GraphShare& share);

/// An edge weighs 1 where the graph has no weights.
VertexArray<Weight> out_weight_totals(const Graph& graph);
/// Collective. Weights are summed in the order of their sources, so with the same bits anywhere.
VertexArray<Weight> in_weight_totals(const Graph& graph);
Footprint in_weights_footprint(const GraphShare& share);

}  // namespace graphbsp
