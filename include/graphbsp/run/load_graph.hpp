// From the user's files to a distributed graph.
#pragma once

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/progress.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/graph_options.hpp"
#include "graphbsp/io/input_report.hpp"

namespace graphbsp {

struct LoadedGraph {
  Graph graph;
  InputReport input;
};

/// Collective; call it inside `comm.together`. Reads any format, or opens a prepared graph. Its
/// time is booked as Phase::kLoad. Without `choose_residence` the edges stay in memory. If that
/// call has `comm` form teams, each team gets a copy of the graph.
LoadedGraph load_graph(Communicator& comm, const GraphOptions& options,
                       const ChooseResidence& choose_residence = {}, const Progress& progress = {});

/// Collective. The graph's sizes on `ranks` ranks. A text is read once, and nothing is kept of it.
GraphSizes measure_graph(Communicator& comm, const GraphOptions& options, int ranks);

}  // namespace graphbsp
