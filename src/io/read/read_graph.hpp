// Reads the edges of a graph from files of any format but the prepared one.
#pragma once

#include <optional>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/progress.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/input_report.hpp"
#include "src/graph/edge_log.hpp"

namespace graphbsp {

struct ReadGraph {
  RawGraph raw;
  InputReport report;
  /// A first row that gives the number of the other rows, and what may be that of the vertices.
  std::optional<std::uint64_t> suspected_vertex_count;
  std::string suspicion;
};

/// Collective. With `hash_names` no name is kept, and the result only serves to estimate its size.
ReadGraph read_graph(Communicator& comm, const GraphOptions& options, const Progress& progress = {},
                     bool hash_names = false);

/// Once the graph is built: throws if its first row was its counts, and ends the summary.
void conclude(ReadGraph& read, const GraphFacts& facts);

/// Lines of the summary.
std::string describe_ids(const GraphOptions& effective);
std::string describe_repeats(const GraphFacts& facts, bool keep_duplicates);

}  // namespace graphbsp
