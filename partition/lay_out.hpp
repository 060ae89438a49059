// The general way to a new layout of a graph's edges: they travel to the owners of their targets,
// where an AdjacencyBuilder sorts them.
#pragma once

#include <cstdint>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/detail/route_arcs.hpp"
#include "partition/edge_tasks.hpp"

namespace graphbsp {

/// Collective. The graph's layout of this type and variant, which `build()` makes the first time.
template <class T, class Build>
const T& keep_layout(const Graph& graph, int variant, Build&& build) {
  return graph.layouts().get<T>(variant, [&] {
    const PhaseScope phase(Phase::kPrepare);
    T layout = build();
    // If any rank has failed, all throw here. So either all ranks keep the layout or none does.
    graph.comm().barrier();
    return layout;
  });
}

struct LayoutShape {
  std::uint64_t rows;
  bool weighted;
  /// Whether each edge of a directed graph is listed at its source too.
  bool at_both_ends = false;
};

/// A layout goes where the graph's own edges are, or to disk if it does not fit in memory. That can
/// happen in a program that declared no footprint, which should still run.
Residence residence_for(const Graph& graph, const LayoutShape& shape);
/// Of `lay_out`.
Footprint lay_out_footprint(const GraphShare& share, const LayoutShape& shape);

namespace detail {

template <class A, class Place>
struct PlacingSink {
  void add(std::span<const A> arcs) {
    Buffer<A>& placed = spaces.mine();
    placed.resize(arcs.size());
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      const Arc ends = place(row_of(arcs[i]), static_cast<std::uint32_t>(ends_of(arcs[i])));
      if constexpr (std::is_same_v<A, Arc>) {
        placed[i] = ends;
      } else {
        placed[i] = {arcs[i].low, ends};
      }
    }
    builder.add(placed);
  }

  AdjacencyBuilder<A>& builder;
  Place place;
  PerThread<Buffer<A>> spaces{};
};

template <class A, class Place>
Adjacency sort_into_rows(const Graph& graph, const LayoutShape& shape, Place place) {
  // An undirected graph's out-edges are its in-edges, and need not travel.
  const bool backward = !graph.facts().undirected;
  const bool forward = !backward || shape.at_both_ends;
  const std::uint64_t copies = forward && backward ? 2 : 1;
  AdjacencyBuilder<A> builder(
      {.rows = static_cast<std::uint32_t>(shape.rows),
       .expected_edges = copies * graph.facts().edges / graph.comm().size(),
       .weights = shape.weighted ? graph.facts().weights : WeightWidth::kNone,
       .residence = residence_for(graph, shape)});
  {
    PlacingSink<A, Place> sink{builder, place};
    EdgeTasks tasks(graph);
    const auto produce = [&](std::size_t task, Buffer<A>& arcs) {
      A* out = arcs.extend(tasks.edge_count(task) * copies);
      tasks.for_each_edge(task, [&](std::uint32_t source, std::uint32_t target, Weight weight) {
        if (forward) *out++ = make_arc<A>(source, target, weight);
        if (backward) *out++ = make_arc<A>(target, source, weight);
      });
    };
    route_arcs<A>(graph.comm(), graph.placement(), tasks.size(), sink, produce);
  }
  return builder.finish();
}

}  // namespace detail

/// Collective. `place(target, source)` takes an in-edge's two internal numbers, and returns the Arc
/// of its row and its entry.
template <class Place>
Adjacency lay_out(const Graph& graph, const LayoutShape& shape, Place place) {
  return shape.weighted ? detail::sort_into_rows<WeightedArc>(graph, shape, place)
                        : detail::sort_into_rows<Arc>(graph, shape, place);
}

}  // namespace graphbsp
