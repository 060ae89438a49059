// The layouts of a graph that jobs read. Each is built when it is first asked for, by all ranks
// together, and is then kept with the graph for every later engine: in memory if the graph's own
// edges are and there is room, else on disk.
#pragma once

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/vertex/detail/tiles.hpp"
#include "graphbsp/vertex/ghosts.hpp"

namespace graphbsp {

/// A row for each owned vertex, with the slots of its neighbours.
struct Neighbors {
  const Ghosts& ghosts;
  const Adjacency& rows;
};

class VertexEngine {
 public:
  explicit VertexEngine(const Graph& graph) : graph_(graph) {}

  const Graph& graph() const { return graph_; }
  Communicator& comm() const { return graph_.comm(); }

  /// Collective.
  Neighbors neighbors(Direction direction, bool with_weights = false);
  const detail::Tiles& tiles(bool with_weights);

  /// With its ghosts.
  static Footprint neighbors_footprint(const GraphShare& share, Direction direction,
                                       bool with_weights = false);

 private:
  const Ghosts& ghosts(Direction direction);

  const Graph& graph_;
};

}  // namespace graphbsp
