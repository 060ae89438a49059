// --repeats: one weight for an edge that is listed more than once.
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

}  // namespace graphbsp
