#include "graphbsp/partition/in_edges.hpp"

#include "partition/lay_out.hpp"

namespace graphbsp {
namespace {

struct InEdges {
  Adjacency rows;
};

bool needs_weights(const Graph& graph, bool with_weights) {
  return with_weights && graph.facts().weighted();
}

}  // namespace

const Adjacency& in_edges(const Graph& graph, bool with_weights) {
  if (graph.facts().undirected) return graph.out_edges();
  const LayoutShape shape{graph.local_count(), needs_weights(graph, with_weights)};
  const auto build = [&]() -> InEdges {
    if (const StoredInEdges* const stored = graph.stored_in_edges()) {
      return {stored->read(graph, shape.weighted, residence_for(graph, shape))};
    }
    return {lay_out(graph, shape, [first = graph.first_number()](auto target, auto source) {
      return make_arc<Arc>(target - first, source);
    })};
  };
  return keep_layout<InEdges>(graph, shape.weighted ? 1 : 0, build).rows;
}

Footprint in_edges_footprint(const GraphShare& share, bool with_weights) {
  if (share.graph.undirected) return {};
  if (!share.graph.in_edges_stored) return lay_out_footprint(share, {share.vertices, with_weights});
  Footprint rows = Adjacency::footprint(share.vertices, share.in_edges,
                                        with_weights ? share.graph.weights : WeightWidth::kNone);
  rows.temporary_bytes = StoredInEdges::reading_bytes(share);
  return rows;
}

bool has_in_edges(const Graph& graph, bool with_weights) {
  return graph.facts().undirected ||
         graph.layouts().has<InEdges>(needs_weights(graph, with_weights) ? 1 : 0);
}

std::optional<Buffer<std::uint32_t>> stored_in_degrees(const Graph& graph) {
  const StoredInEdges* const stored = graph.stored_in_edges();
  return stored != nullptr ? stored->degrees(graph) : std::nullopt;
}

}  // namespace graphbsp
