// How much points at each vertex that this rank owns.
#pragma once

#include "graphbsp/graph/graph.hpp"

namespace graphbsp::ppr {

/// Collective. By slot: the number of in-edges or, in a weighted graph, the sum of their weights.
Buffer<double> in_weights(const Graph& graph);

}  // namespace graphbsp::ppr
