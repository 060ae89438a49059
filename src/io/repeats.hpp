// Edges that are listed more than once. With weights they stay apart, unless --repeats gives them
// one weight. Without weights they are merged, unless --keep-duplicates is given.
#pragma once

#include <string>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/graph_options.hpp"

namespace graphbsp {

/// Collective. Replaces the graph's edges by a copy in which each has one weight, and returns the
/// summary's line about it.
std::string merge_repeats(Graph& graph, Repeats rule, Residence residence);

/// How that line ends. A prepared graph keeps its summary, and so its rule.
std::string describe_rule(Repeats rule);

/// The edges without their weights.
Adjacency copy_targets(const Adjacency& edges, bool keep_repeats, Residence residence);

/// Collective. The graph as it would have been read without weights. It borrows the names.
Graph drop_weights(const Graph& graph, bool keep_repeats);

}  // namespace graphbsp
