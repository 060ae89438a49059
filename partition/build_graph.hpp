// From edges on arbitrary ranks to a distributed graph.
#pragma once

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/progress.hpp"
#include "graphbsp/core/session.hpp"
#include "graphbsp/graph/graph.hpp"
#include "src/graph/edge_log.hpp"

namespace graphbsp {

/// Collective. The result depends on the set of edges alone, not on their order or where they were
/// read. Without `choose_residence` the edges stay in memory. It is called even where the memory
/// does not suffice to number the vertices, so that it can say how much would.
Graph build_graph(Communicator& comm, RawGraph input, const ChooseResidence& choose_residence = {},
                  const Progress& progress = {});

/// Collective. The sizes that `build_graph` would find on `ranks` ranks.
GraphSizes measure_graph(Communicator& comm, const RawGraph& input, int ranks);
/// The same in a few MiB, however many the vertices, whose number is then right to about 2%.
GraphSizes estimate_graph(Communicator& comm, const RawGraph& input, int ranks);

}  // namespace graphbsp
