#include "src/walk/reversed_edges.hpp"

#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/route_arcs.hpp"
#include "src/vertex/edge_tasks.hpp"

namespace graphbsp {
namespace {

template <class A>
Adjacency reverse(const Graph& graph, WeightWidth weights) {
  AdjacencyBuilder<A> builder({.first_row = graph.first_number(),
                               .rows = graph.local_count(),
                               .expected_edges = graph.out_edges().edge_count(),
                               .weights = weights,
                               .residence = graph.out_edges().residence()});
  EdgeTasks tasks(graph);
  const auto produce = [&](std::size_t task, Buffer<A>& arcs) {
    A* out = arcs.extend(tasks.edge_count(task));
    tasks.for_each_edge(task, [&](std::uint32_t source, std::uint32_t target, Weight weight) {
      *out++ = make_arc<A>(target, source, weight);
    });
  };
  route_arcs<A>(graph.comm(), graph.placement(), tasks.size(), builder, produce);
  return builder.finish();
}

}  // namespace

Adjacency reversed_edges(const Graph& graph, bool with_weights) {
  const PhaseScope preparing(Phase::kPrepare);
  Adjacency edges = with_weights && graph.facts().weighted()
                        ? reverse<WeightedArc>(graph, graph.facts().weights)
                        : reverse<Arc>(graph, WeightWidth::kNone);
  graph.comm().barrier();
  return edges;
}

}  // namespace graphbsp
