#include "graphbsp/vertex/engine.hpp"

#include "graphbsp/partition/in_edges.hpp"
#include "partition/lay_out.hpp"
#include "src/vertex/slots.hpp"

namespace graphbsp {
namespace {

struct SlotRows {
  Adjacency rows;
};

/// In an undirected graph all directions are the same, and the out-edges are there already.
Direction cheapest_like(Direction direction, const GraphFacts& facts) {
  return facts.undirected ? Direction::kOut : direction;
}

int variant_of(Direction direction, bool weighted) {
  return 2 * raw(direction) + (weighted ? 1 : 0);
}

Adjacency rows_of_slots(const Graph& graph, const Ghosts& ghosts, Direction direction,
                        bool weighted) {
  const SlotIndex slot_of(ghosts);
  const LayoutShape shape{graph.local_count(), weighted, direction == Direction::kBoth};
  if (direction == Direction::kOut) {
    return slot_of.translate(graph.out_edges(), residence_for(graph, shape), weighted);
  }
  if (direction == Direction::kIn && graph.stored_in_edges() != nullptr) {
    return slot_of.translate(graph.stored_in_edges()->read(graph, weighted, Residence::kDisk),
                             residence_for(graph, shape), weighted);
  }
  return lay_out(graph, shape, [&, first = graph.first_number()](auto target, auto source) {
    return make_arc<Arc>(target - first, slot_of(source));
  });
}

}  // namespace

Footprint VertexEngine::neighbors_footprint(const GraphShare& share, Direction direction,
                                            bool with_weights) {
  direction = cheapest_like(direction, share.graph);
  if (Ghosts::covers_graph(share.graph, share.ranks)) {
    if (direction == Direction::kOut) return {};
    if (direction == Direction::kIn) return in_edges_footprint(share, with_weights);
  }
  const Footprint slots = SlotIndex::footprint(share, direction);
  switch (direction) {
    case Direction::kOut:
      return slots + Adjacency::footprint(share.vertices, share.edges,
                                          with_weights ? share.graph.weights : WeightWidth::kNone);
    case Direction::kIn:
      return slots + in_edges_footprint(share, with_weights);
    default:
      return slots + lay_out_footprint(share, {share.vertices, with_weights, true});
  }
}

const Ghosts& VertexEngine::ghosts(Direction direction) {
  direction = cheapest_like(direction, graph_.facts());
  return keep_layout<Ghosts>(graph_, raw(direction),
                             [&] { return find_ghosts(graph_, direction); });
}

Neighbors VertexEngine::neighbors(Direction direction, bool with_weights) {
  direction = cheapest_like(direction, graph_.facts());
  const Ghosts& slots = ghosts(direction);
  if (slots.covers_graph()) {
    if (direction == Direction::kOut) return {slots, graph_.out_edges()};
    if (direction == Direction::kIn) return {slots, in_edges(graph_, with_weights)};
  }
  const bool weighted = with_weights && graph_.facts().weighted();
  const auto build = [&] { return SlotRows{rows_of_slots(graph_, slots, direction, weighted)}; };
  return {slots, keep_layout<SlotRows>(graph_, variant_of(direction, weighted), build).rows};
}

const detail::Tiles& VertexEngine::tiles(bool with_weights) {
  const bool weighted = with_weights && graph_.facts().weighted();
  return keep_layout<detail::Tiles>(graph_, weighted ? 1 : 0, [&] {
    return detail::Tiles::build(graph_, ghosts(Direction::kIn), weighted);
  });
}

}  // namespace graphbsp
