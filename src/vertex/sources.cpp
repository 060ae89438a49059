#include "graphbsp/vertex/sources.hpp"

#include "graphbsp/core/error.hpp"
#include "graphbsp/io/vertex_lists.hpp"

namespace graphbsp {
namespace {

void require_marked_sources(const GraphOptions& graph) {
  if (graph.format != GraphFormat::kDijkstra) throw bad_input("--source is required");
}

}  // namespace

void SourceOptions::declare(Options& options) {
  options.add("--source", typed_, "Where the search starts; of several, the nearest counts")
      .shown_as("ID");
  options.add("--source-side", side_, "The sources' side of a bipartite graph (0)").at_most(1);
}

void SourceOptions::check(const Options& options, const GraphOptions& graph) const {
  if (!typed_.empty()) return;
  // A prepared graph may come from a file that marks its sources.
  if (format_for(graph.files[0]) != ResultFormat::kHdf5) require_marked_sources(graph);
  options.refuse("--source-side", "needs --source");
}

std::vector<Vertex> SourceOptions::find(Run& run) const {
  if (side_ && !run.input().effective.bipartite) {
    throw bad_input("--source-side applies only to a bipartite graph");
  }
  if (typed_.empty()) require_marked_sources(run.input().effective);
  const Buffer<VertexId> ids =
      typed_.empty() ? Buffer<VertexId>(run.input().sources)
                     : find_vertices(run.graph(), typed_, "--source", side_.value_or(0));
  if (ids.empty()) throw bad_input("no line of the graph has the distance 0: give --source");
  std::vector<Vertex> owned;
  for (const VertexId id : ids) {
    if (const std::optional<Vertex> vertex = run.graph().find(id)) owned.push_back(*vertex);
  }
  return owned;
}

}  // namespace graphbsp
