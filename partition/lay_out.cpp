#include "partition/lay_out.hpp"

#include <algorithm>

namespace graphbsp {

Residence residence_for(const Graph& graph, const LayoutShape& shape) {
  const GraphFacts& facts = graph.facts();
  const std::uint64_t edges = (shape.at_both_ends ? 2 : 1) * facts.edges / graph.comm().size();
  const std::uint64_t edge_bytes = sizeof(VertexNumber) + (shape.weighted ? raw(facts.weights) : 0);
  const std::uint64_t for_values = graph.local_count() * sizeof(double);
  return edges * edge_bytes + for_values > memory::available() ? Residence::kDisk
                                                               : graph.out_edges().residence();
}

Footprint lay_out_footprint(const GraphShare& share, const LayoutShape& shape) {
  const bool both = shape.at_both_ends;
  const AdjacencyShape rows{.rows = static_cast<std::uint32_t>(shape.rows),
                            .expected_edges = share.in_edges + (both ? share.edges : 0),
                            .weights = shape.weighted ? share.graph.weights : WeightWidth::kNone};
  Footprint built = built_footprint(rows, share.hub_in_edges + (both ? share.hub_edges : 0));
  const std::uint64_t arc_bytes =
      rows.weights == WeightWidth::kNone ? sizeof(Arc) : sizeof(WeightedArc);
  const std::uint64_t filling =
      tail_bytes(rows) + routing_footprint(share.ranks, 2 * share.edges, arc_bytes).temporary_bytes;
  built.temporary_bytes = std::max(built.temporary_bytes, filling);
  return built;
}

}  // namespace graphbsp
