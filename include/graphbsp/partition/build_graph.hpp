// From edges on arbitrary ranks to a distributed graph.
#pragma once

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/progress.hpp"
#include "graphbsp/graph/edge_log.hpp"
#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// Collective. The result depends on the set of edges alone, not on their order or where they were
/// read. Without `choose_residence` the edges stay in memory.
Graph build_graph(Communicator& comm, RawGraph input, const ChooseResidence& choose_residence = {},
                  const Progress& progress = {});

}  // namespace graphbsp
