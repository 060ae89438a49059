#include "graphbsp/vertex/degrees.hpp"

#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/spread.hpp"

namespace graphbsp {
namespace {

struct CountEdges {
  using Combine = Sum<std::uint32_t>;

  VertexArray<std::uint64_t>& counts;

  std::uint32_t send(Vertex /*from*/) const { return 1; }
  bool receive(Vertex to, std::uint32_t edges) {
    counts[to] += edges;
    return false;
  }
};

struct AddWeights {
  using Combine = Sum<Weight>;

  VertexArray<Weight>& totals;

  Weight send(Vertex /*from*/) const { return 0; }
  Weight along(Weight /*sent*/, Weight weight) const { return weight; }
  bool receive(Vertex to, Weight total) {
    totals[to] = total;
    return false;
  }
};

}  // namespace

VertexNumber find_hub(const Graph& graph) {
  Aggregate<Max<std::uint64_t>> largest;
  parallel_ranges(graph.local_count(), kVertexGrain, [&](std::uint32_t slot, std::uint32_t end) {
    std::uint64_t best = 0;
    for (; slot < end; ++slot) {
      best = std::max(best, std::uint64_t{graph.out_edges().degree(slot)} << 32 |
                                (graph.first_number() + slot));
    }
    largest.add(best);
  });
  return static_cast<VertexNumber>(largest.take(graph.comm()));
}

VertexArray<std::uint64_t> in_degrees(const Graph& graph) {
  if (graph.facts().undirected) {
    return map_vertices(graph, [&](Vertex v) -> std::uint64_t { return graph.out_degree(v); });
  }
  if (const std::optional<Buffer<std::uint32_t>> stored = stored_in_degrees(graph)) {
    return map_vertices(graph, [&](Vertex v) -> std::uint64_t { return (*stored)[raw(v)]; });
  }
  VertexArray<std::uint64_t> counts(graph, 0);
  Frontier everyone(graph);
  for_each_vertex(graph, [&](Vertex vertex) { everyone.add(vertex); });
  VertexEngine engine(graph);
  CountEdges rule{counts};
  Spread(engine, rule).from(everyone);
  return counts;
}

VertexArray<Weight> out_weight_totals(const Graph& graph) {
  if (!graph.facts().weighted()) {
    return map_vertices(graph, [&](Vertex vertex) -> Weight { return graph.out_degree(vertex); });
  }
  VertexArray<Weight> totals(graph);
  const auto sum_rows = [&](const EdgeBlock& block, std::uint32_t row, std::uint32_t end) {
    for (; row < end; ++row) totals[Vertex{row}] = block.total_weight(row);
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, sum_rows);
  return totals;
}

VertexArray<Weight> in_weight_totals(const Graph& graph) {
  if (graph.facts().undirected) return out_weight_totals(graph);
  if (!graph.facts().weighted()) {
    const VertexArray<std::uint64_t> counts = in_degrees(graph);
    return map_vertices(graph, [&](Vertex vertex) -> Weight { return counts[vertex]; });
  }
  VertexArray<Weight> totals(graph);
  VertexEngine engine(graph);
  AddWeights rule{totals};
  Spread(engine, rule).from_all();
  return totals;
}

Footprint in_degrees_footprint(const GraphShare& share) {
  const Footprint counts = VertexArray<std::uint64_t>::footprint(share);
  if (share.graph.undirected) return counts;
  return counts + temporary(Spread<CountEdges>::footprint_from_frontier(share));
}

Footprint in_weights_footprint(const GraphShare& share) {
  const Footprint totals = VertexArray<Weight>::footprint(share);
  if (share.graph.undirected) return totals;
  return totals + temporary(share.graph.weighted() ? Spread<AddWeights>::footprint_from_all(share)
                                                   : in_degrees_footprint(share));
}

}  // namespace graphbsp
