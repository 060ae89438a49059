#include "src/walk/ppr/target_index.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/adjacency_builder.hpp"
#include "src/vertex/edge_tasks.hpp"
#include "src/walk/ppr/word.hpp"

namespace graphbsp::ppr {

TargetIndex::TargetIndex(const Graph& graph)
    : graph_(graph), reuses_out_edges_(graph.comm().size() == 1 && graph.facts().undirected) {
  const PhaseScope preparing(Phase::kPrepare);

  if (graph.comm().size() > 1 && graph.out_edges().edge_count() < graph.facts().vertices) {
    targets_.emplace();
    graph.out_edges().for_each_block([&](const EdgeBlock& block) {
      for (std::uint32_t edge = 0; edge < block.edge_count(); ++edge) {
        targets_->insert(block.neighbors[edge]);
      }
    });
  }
  if (!reuses_out_edges_) {
    edges_ = graph.facts().weighted() ? sort_by_target<WeightedArc>() : sort_by_target<Arc>();
  }
  count_in_degrees();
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
  const Graph& graph = graph_;
  in_degrees_.assign(graph.local_count(), 0);
  const auto add = [&](Word counted) {
    std::uint32_t& degree = in_degrees_[vertex_of(counted) - graph.first_number()];
    degree = std::min<std::uint64_t>(std::uint64_t{degree} + low_of(counted), UINT32_MAX);
  };
  Outbox<Word> outbox(graph.comm());
  const auto report = [&](std::uint32_t target, std::uint32_t row) {
    const Word counted = make_word(target, edges().degree(row));
    if (graph.owns(VertexNumber{target})) {
      add(counted);
    } else if (low_of(counted) > 0) {
      outbox.to(graph.placement().owner(VertexNumber{target})).push_back(counted);
    }
  };
  if (targets_) {
    targets_->for_each_word([&](const SparseBitset::Word& word) {
      std::uint32_t row = word.base;
      targets_->for_each_member(word, [&](std::uint64_t target) { report(target, row++); });
    });
  } else {
    for (std::uint32_t row = 0; row < edges().row_count(); ++row) report(row, row);
  }
  exchange(graph.comm(), outbox, [&](int, std::span<const Word> counts) {
    std::for_each(counts.begin(), counts.end(), add);
  });
}

}  // namespace graphbsp::ppr
