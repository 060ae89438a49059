// From one graph on all ranks to a copy on each team, so that a text is parsed and sorted once.
#pragma once

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// Collective on `all`, which has the graph's ranks in the same order, and has formed teams.
/// Returns this team's copy, with the edges in memory or on disk as they are in `graph`.
Graph copy_to_teams(const Graph& graph, Communicator& all);

/// While a rank holds its share of the graph on all ranks, and its share of its team's copy.
Footprint copying_footprint(const GraphShare& of_all, const GraphShare& of_team);

}  // namespace graphbsp
