#include "graphbsp/vertex/derived_graph.hpp"

#include "partition/lay_out.hpp"

namespace graphbsp {
namespace {

template <class A>
Graph mirrored(const Graph& graph, AdjacencyShape shape) {
  const bool add_reverse = !graph.facts().undirected;
  shape.expected_edges = graph.out_edges().edge_count() * (add_reverse ? 2 : 1);
  shape.residence = graph.out_edges().residence();
  GraphMaker<A> maker(graph.comm(), graph.placement(), shape);
  const auto emit = [&](Vertex vertex, const EdgeBlock& block, Buffer<A>& arcs) {
    const std::uint32_t source = raw(graph.number(vertex));
    A* out = arcs.extend(2 * std::size_t{block.degree(raw(vertex))});
    for (std::uint32_t edge = block.begin(raw(vertex)); edge < block.end(raw(vertex)); ++edge) {
      const std::uint32_t target = block.neighbors[edge];
      *out++ = make_arc<A>(source, target, block.weight(edge));
      if (add_reverse && target != source) *out++ = make_arc<A>(target, source, block.weight(edge));
    }
    arcs.truncate(out);
  };
  route_rows<A>(graph.comm(), graph.placement(), graph.out_edges(),
                select_vertices(graph, [](Vertex) { return true; }), maker, emit);
  return maker.finish(true);
}

}  // namespace

Graph vertex_subset(const Graph& graph, std::uint32_t kept) {
  // The shards' loads are unchanged, so each rank gets the same shards as before. All vertices that
  // it keeps are counted in the first of them.
  const Placement& whole = graph.placement();
  ShardTable shards = whole.shards();
  std::ranges::fill(shards.vertices, 0);
  const std::vector<std::uint64_t> counts = graph.comm().all_gather(kept);
  for (std::size_t rank = 0; rank < counts.size(); ++rank) {
    if (counts[rank] > 0) shards.vertices[whole.runs().begin(rank)] = counts[rank];
  }
  Placement placement(std::move(shards), whole.ranks());
  const GraphFacts facts{.vertices = placement.vertex_count()};
  Adjacency::Arrays no_edges;
  no_edges.offsets.assign(std::size_t{kept} + 1, 0);
  return {graph.comm(), facts, std::move(placement), {}, Adjacency(std::move(no_edges)), nullptr};
}

std::uint64_t out_edges_of(const Graph& graph, std::span<const Vertex> vertices) {
  std::uint64_t edges = 0;
  for (const Vertex vertex : vertices) edges += graph.out_degree(vertex);
  return edges;
}

Graph reversed(const Graph& graph, std::span<const Vertex> sources, Residence residence) {
  GraphMaker<Arc> maker(graph.comm(), graph.placement(),
                        {.expected_edges = out_edges_of(graph, sources), .residence = residence});
  route_rows<Arc>(graph.comm(), graph.placement(), graph.out_edges(), sources, maker,
                  TurnRound{graph});
  return maker.finish();
}

Footprint both_ways_footprint(const GraphShare& share, RepeatedEdges repeats) {
  const bool weighted = repeats == RepeatedEdges::kKeep && share.graph.weighted();
  const std::uint64_t arcs = share.edges + (share.graph.undirected ? 0 : share.in_edges);
  const AdjacencyShape shape{.rows = static_cast<std::uint32_t>(share.vertices),
                             .expected_edges = arcs,
                             .weights = weighted ? share.graph.weights : WeightWidth::kNone};
  return routing_footprint(share.ranks, arcs, weighted ? sizeof(WeightedArc) : sizeof(Arc)) +
         built_footprint(shape, share.hub_edges + share.hub_in_edges);
}

const Graph& both_ways(const Graph& graph, RepeatedEdges repeats) {
  struct BothWays {
    Graph graph;
  };
  const auto build = [&]() -> BothWays {
    if (repeats == RepeatedEdges::kKeep && graph.facts().weighted()) {
      return {mirrored<WeightedArc>(graph, {.weights = graph.facts().weights})};
    }
    return {mirrored<Arc>(graph, {.merge_repeats = repeats == RepeatedEdges::kMerge})};
  };
  return keep_layout<BothWays>(graph, raw(repeats), build).graph;
}

}  // namespace graphbsp
