#include "src/ppr/refine/target_index.hpp"

#include <algorithm>

#include "graphbsp/partition/detail/adjacency_builder.hpp"
#include "graphbsp/partition/in_edges.hpp"
#include "partition/edge_tasks.hpp"
#include "partition/lay_out.hpp"
#include "src/walk/edge_sampler.hpp"

namespace graphbsp::ppr {

const TargetIndex& TargetIndex::of(const Graph& graph) {
  return keep_layout<TargetIndex>(graph, 0, [&] { return TargetIndex(graph); });
}

bool TargetIndex::is_built(const Graph& graph) {
  return graph.comm().size() == 1 ? has_in_edges(graph, true) : graph.layouts().has<TargetIndex>(0);
}

TargetIndex::TargetIndex(const Graph& graph) {
  if (graph.comm().size() > 1 && graph.out_edges().edge_count() < graph.facts().vertices) {
    targets_.emplace();
    graph.out_edges().for_each_block([&](const EdgeBlock& block) {
      for (std::uint32_t edge = 0; edge < block.edge_count(); ++edge) {
        targets_->insert(block.neighbors[edge]);
      }
    });
  }
  if (graph.comm().size() == 1) {
    in_edges_ = &in_edges(graph, true);
  } else {
    edges_ =
        graph.facts().weighted() ? sort_by_target<WeightedArc>(graph) : sort_by_target<Arc>(graph);
  }
}

Footprint TargetIndex::footprint(const GraphShare& share) {
  if (share.ranks == 1) return {};
  const std::uint64_t rows = std::min(share.graph.vertices, share.edges);
  const Footprint targets{rows < share.graph.vertices ? SparseBitset::table_bytes(std::min(
                                                            rows, share.graph.vertices / 64 + 1))
                                                      : 0};
  const AdjacencyShape shape{.rows = static_cast<std::uint32_t>(rows),
                             .expected_edges = share.edges,
                             .weights = share.graph.weights};
  return targets + built_footprint(shape, std::min(share.edges, share.hub_in_edges));
}

// With many ranks, whether a target has a row is unpredictable, so nothing here branches on it.
void TargetIndex::find(std::span<const VertexNumber> targets, Buffer<Found>& found) const {
  found.resize(targets.size());
  Found* out = found.data();
  for (std::size_t i = 0; targets_ && i < targets.size(); ++i) targets_->prefetch(raw(targets[i]));
  for (std::uint32_t place = 0; place < targets.size(); ++place) {
    const std::uint32_t target = raw(targets[place]);
    *out = {place, targets_ ? targets_->number_of(target) : target};
    out += !targets_ || targets_->contains(target);
  }
  found.truncate(out);
  for (const Found& one : found) prefetch_offsets(edges().arrays().offsets.data(), one.row);
}

template <class A>
Adjacency TargetIndex::sort_by_target(const Graph& graph) {
  const Adjacency& out_edges = graph.out_edges();
  AdjacencyBuilder<A> builder({.rows = static_cast<std::uint32_t>(
                                   targets_ ? targets_->number_members() : graph.facts().vertices),
                               .expected_edges = out_edges.edge_count(),
                               .weights = graph.facts().weights,
                               .residence = out_edges.residence()});
  EdgeTasks tasks(graph);
  PerThread<Buffer<A>> produced;
  parallel_for(tasks.size(), [&](std::size_t task) {
    Buffer<A>& arcs = produced.mine();
    arcs.resize(tasks.edge_count(task));
    A* out = arcs.data();
    tasks.for_each_edge(task, [&](std::uint32_t source, std::uint32_t target, Weight weight) {
      *out++ = make_arc<A>(targets_ ? targets_->number_of(target) : target, source, weight);
    });
    builder.add(arcs);
  });
  return builder.finish();
}

}  // namespace graphbsp::ppr
