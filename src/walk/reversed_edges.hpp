// A graph's edges turned round.
#pragma once

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// Collective. Row v holds the internal numbers of the vertices with an edge to slot v.
Adjacency reversed_edges(const Graph& graph, bool with_weights);

}  // namespace graphbsp
