#include "src/ppr/refine/target_index.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/detail/adjacency_builder.hpp"
#include "partition/edge_tasks.hpp"

namespace graphbsp::ppr {

TargetIndex::TargetIndex(VertexEngine& layouts) : graph_(layouts.graph()) {
  const Graph& graph = graph_;
  const PhaseScope preparing(Phase::kPrepare);

  if (graph.comm().size() > 1 && graph.out_edges().edge_count() < graph.facts().vertices) {
    targets_.emplace();
    graph.out_edges().for_each_block([&](const EdgeBlock& block) {
      for (std::uint32_t edge = 0; edge < block.edge_count(); ++edge) {
        targets_->insert(block.neighbors[edge]);
      }
    });
  }
  if (graph.comm().size() == 1) {
    in_edges_ = &layouts.neighbors(Direction::kIn, true).rows;
  } else {
    edges_ = graph.facts().weighted() ? sort_by_target<WeightedArc>() : sort_by_target<Arc>();
  }
  count_in_degrees();
}

Footprint TargetIndex::footprint(const GraphShare& share) {
  const Footprint in_degrees{share.vertices * sizeof(std::uint32_t)};
  if (share.ranks == 1) return in_degrees;
  const std::uint64_t rows = std::min(share.graph.vertices, share.edges);
  const Footprint targets{rows < share.graph.vertices ? SparseBitset::table_bytes(std::min(
                                                            rows, share.graph.vertices / 64 + 1))
                                                      : 0};
  const AdjacencyShape shape{.rows = static_cast<std::uint32_t>(rows),
                             .expected_edges = share.edges,
                             .weights = share.graph.weights};
  return targets + built_footprint(shape, std::min(share.edges, share.hub_in_edges)) + in_degrees;
}

template <class A>
Adjacency TargetIndex::sort_by_target() {
  const Graph& graph = graph_;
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

void TargetIndex::count_in_degrees() {
  struct Count {
    VertexNumber target;
    std::uint32_t edges;
  };
  const Graph& graph = graph_;
  in_degrees_.assign(graph.local_count(), 0);
  const auto add = [&](Count counted) {
    std::uint32_t& degree = in_degrees_[raw(graph.local(counted.target))];
    degree = std::min<std::uint64_t>(std::uint64_t{degree} + counted.edges, UINT32_MAX);
  };
  // In rounds, as a rank may have a count for most vertices of the graph.
  constexpr std::uint32_t kRoundRows = 1 << 17;
  Outbox<Count> outbox(graph.comm());
  std::uint32_t reported = 0;
  const auto deliver = [&](bool more) {
    const auto receive = [&](int, std::span<const Count> counts) {
      std::for_each(counts.begin(), counts.end(), add);
    };
    return exchange(graph.comm(), outbox, receive, {.sum = {more ? 1U : 0U}}).sum[0] > 0;
  };
  const auto report = [&](std::uint32_t target, std::uint32_t row) {
    const Count counted{VertexNumber{target}, edges().degree(row)};
    if (graph.owns(VertexNumber{target})) {
      add(counted);
    } else if (counted.edges > 0) {
      outbox.to(graph.placement().owner(VertexNumber{target})).push_back(counted);
    }
    if (++reported % kRoundRows == 0) deliver(true);
  };
  if (targets_) {
    targets_->for_each_word([&](const SparseBitset::Word& word) {
      std::uint32_t row = word.base;
      targets_->for_each_member(word, [&](std::uint64_t target) { report(target, row++); });
    });
  } else {
    for (std::uint32_t row = 0; row < edges().row_count(); ++row) report(row, row);
  }
  while (deliver(false)) {
  }
}

}  // namespace graphbsp::ppr
