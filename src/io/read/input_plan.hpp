// The files of a graph, and how each is to be read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/graph/names.hpp"
#include "src/io/formats/inspect.hpp"

namespace graphbsp {

/// What holds for the graph as a whole.
struct GraphPlan {
  GraphFormat format = GraphFormat::kEdgeList;
  bool names = false;  // the vertices get a dictionary
  bool undirected = false;
  bool bipartite = false;
  bool weighted = false;
  bool header = false;
  std::array<std::uint32_t, 3> columns{0, 1, kNoColumn};
  std::optional<LeadingCounts> counts;
  bool has_held_row = false;
};

/// The first row of the first file, while it is not known to be a header or an edge.
struct HeldBack {
  HeldRow row;           // on rank 0
  std::size_t file = 0;  // likewise
  std::array<std::string, 2> names;
  std::vector<std::string> summary_if_edge;
};

/// The same on every rank, but for the pipes.
struct InputPlan {
  GraphPlan graph;
  std::vector<std::string> paths;
  Buffer<FilePlan> files;
  std::vector<std::string> summary;
  std::string weights;           // as in Inspection
  std::string weight_problem;    // likewise
  HeldBack held;                 // where the graph's plan says that there is one
  std::vector<StreamPtr> pipes;  // by file, on rank 0
};

/// Collective. Rank 0 lists the folders and looks at the start of each file.
InputPlan plan_input(Communicator& comm, const GraphOptions& options,
                     TableKind kind = TableKind::kEdges);

/// The stream of a file that is not sliced, at the start of its body.
StreamPtr open_body(InputPlan& input, std::size_t file, const GraphOptions& options);

/// Not a pipe, nor /dev/fd/3, which is another file on each rank.
bool is_regular(const std::string& path);
/// The format of a file of typed columns, which is known by its content.
std::optional<GraphFormat> column_format(const std::string& path, const GraphOptions& options);

/// Rank 0's strings on every rank. They hold no NUL.
std::vector<std::string> broadcast_strings(Communicator& comm,
                                           const std::vector<std::string>& strings);

}  // namespace graphbsp
