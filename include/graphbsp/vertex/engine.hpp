// The layouts of a graph that jobs read. Each is built when it is first asked for, by all ranks
// together, and is then kept with the graph for every later engine: in memory if the graph's own
// edges are and there is room, else on disk.
#pragma once

#include <cstdint>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/vertex/ghosts.hpp"

namespace graphbsp {

/// A row for each owned vertex, with the slots of its neighbours.
struct Neighbors {
  const Ghosts& ghosts;
  const Adjacency& rows;
};

/// The in-edges, cut into tiles of a band of targets and a column of source slots. A band's sums
/// stay in the cache while its sources stream by, in rising order.
struct Tiles {
  static constexpr int kColumnBits = 16;

  const Ghosts& ghosts;
  int band_bits;
  std::uint32_t bands;
  std::uint32_t columns;
  /// Row band * columns + column holds (source in column) << 16 | (target in band).
  Adjacency rows;
};

class VertexEngine {
 public:
  explicit VertexEngine(const Graph& graph) : graph_(graph) {}

  const Graph& graph() const { return graph_; }
  Communicator& comm() const { return graph_.comm(); }

  /// Collective.
  Neighbors neighbors(Direction direction, bool with_weights = false);
  const Tiles& tiles(bool with_weights);
  /// Every edge at least once, at one of its ends, in whichever layout costs least.
  Neighbors edges_either_way();
  /// The in-edges as the graph has its out-edges: rows of internal numbers, which need no ghosts.
  const Adjacency& reversed_edges(bool with_weights);

  /// Of those four, with their ghosts.
  static Footprint neighbors_footprint(const GraphShare& share, Direction direction,
                                       bool with_weights = false);
  static Footprint tiles_footprint(const GraphShare& share, bool with_weights);
  static Footprint either_way_footprint(const GraphShare& share);
  static Footprint reversed_footprint(const GraphShare& share, bool with_weights);

  /// Whether `neighbors(Direction::kIn, with_weights)` has nothing left to sort.
  bool has_in_edges(bool with_weights) const;

 private:
  bool out_edges_serve() const { return graph_.facts().undirected && comm().size() == 1; }
  const Ghosts& ghosts(Direction direction);

  const Graph& graph_;
};

}  // namespace graphbsp
