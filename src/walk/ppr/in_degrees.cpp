#include "src/walk/ppr/in_degrees.hpp"

#include <cmath>

#include "graphbsp/comm/exchange.hpp"

namespace graphbsp::ppr {
namespace {

struct InEdge {
  VertexNumber target;
  Weight weight;
};

/// Calls `visit(slot, weight)` on the owner of each edge's target, in no fixed order.
template <class Visit>
void for_each_in_edge(const Graph& graph, Visit visit) {
  constexpr std::uint32_t kRoundEdges = 1 << 17;
  Outbox<InEdge> outbox(graph.comm());
  const auto anyone_has_more = [&](bool more) {
    const auto receive = [&](int, std::span<const InEdge> edges) {
      for (const InEdge& edge : edges) visit(raw(graph.local(edge.target)), edge.weight);
    };
    return exchange(graph.comm(), outbox, receive, {.sum = {more ? 1U : 0U}}).sum[0] > 0;
  };
  graph.out_edges().for_each_block([&](const EdgeBlock& block) {
    const std::span<Buffer<InEdge>> lists = outbox.lists();
    for (std::uint32_t edge = 0; edge < block.edge_count(); ++edge) {
      const VertexNumber target{block.neighbors[edge]};
      lists[graph.placement().owner(target)].push_back({target, block.weight(edge)});
      if (edge % kRoundEdges == 0) anyone_has_more(true);
    }
  });
  while (anyone_has_more(false)) {
  }
}

}  // namespace

Buffer<double> in_weights(const Graph& graph) {
  Buffer<double> result(graph.local_count(), 0);
  if (!graph.facts().weighted()) {
    for_each_in_edge(graph, [&](std::uint32_t slot, Weight) { ++result[slot]; });
    return result;
  }
  // Sums are in fixed point, so that their order does not matter. The unit leaves room for 2^32
  // edges of the vertex's own largest weight.
  constexpr int kFractionBits = 31;
  for_each_in_edge(graph, [&](std::uint32_t slot, Weight weight) {
    result[slot] = std::max(result[slot], weight);
  });
  Buffer<std::uint64_t> sums(graph.local_count(), 0);
  for_each_in_edge(graph, [&](std::uint32_t slot, Weight weight) {
    if (weight > 0) sums[slot] += std::llround(std::ldexp(weight / result[slot], kFractionBits));
  });
  for (std::size_t slot = 0; slot < result.size(); ++slot) {
    result[slot] *= std::ldexp(sums[slot], -kFractionBits);
  }
  return result;
}

}  // namespace graphbsp::ppr
