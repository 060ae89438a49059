// Graphs that a program makes from the loaded one: reversed, symmetric, thinned or contracted. The
// engine runs on them as on any graph, but their vertices have no ids. Every call is collective.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

#include "graphbsp/partition/detail/route_arcs.hpp"
#include "graphbsp/vertex/listed_rows.hpp"
#include "graphbsp/vertex/spare_room.hpp"

namespace graphbsp {

/// A subset of the graph's vertices, of which this rank has `kept`, with no edges. They keep their
/// owners and their order, so their new numbers do not depend on the rank count either.
Graph vertex_subset(const Graph& graph, std::uint32_t kept);

/// Calls `emit(vertex, block, arcs)` on many threads for the listed vertices, each with its row of
/// `edges`. The arcs that it appends go to `sink.add` on the rank that owns their row.
template <class A, class Sink, class Emit>
void route_rows(Communicator& comm, const Placement& placement, const Adjacency& edges,
                std::span<const Vertex> vertices, Sink& sink, Emit&& emit) {
  ListedRows rows(edges, vertices);
  route_arcs<A>(comm, placement, rows.task_count(), sink, [&](std::size_t task, Buffer<A>& arcs) {
    rows.run_task(task,
                  [&](std::size_t i, const EdgeBlock& block) { emit(vertices[i], block, arcs); });
  });
}

/// An `emit` for that, which turns each edge round and drops its weight.
struct TurnRound {
  void operator()(Vertex source, const EdgeBlock& block, Buffer<Arc>& arcs) const {
    Arc* out = arcs.extend(block.degree(raw(source)));
    for (const std::uint32_t target : block.neighbors_of(raw(source))) {
      *out++ = make_arc<Arc>(target, raw(graph.number(source)));
    }
  }

  const Graph& graph;
};

/// Collects the arcs of a new graph.
template <class A>
class GraphMaker {
 public:
  /// The rows of `shape` are taken from the placement.
  GraphMaker(Communicator& comm, Placement placement, AdjacencyShape shape)
      : comm_(comm),
        placement_(std::move(placement)),
        weights_(shape.weights),
        builder_(placed(shape)) {}

  const Placement& placement() const { return placement_; }
  /// Arcs whose rows this rank owns. Safe from many threads.
  void add(std::span<const A> arcs) {
    builder_.add(arcs);
    added_ += arcs.size();
  }
  /// In place of the shape's residence: memory, if the arcs that have come fit. Keep the room as
  /// long as the graph.
  SpareRoom find_room(const Graph& origin) {
    SpareRoom room(origin, added_ * (sizeof(VertexNumber) + raw(weights_)));
    builder_.set_residence(room.residence());
    return room;
  }

  /// `undirected` promises that every arc came with its reverse.
  Graph finish(bool undirected = false) {
    Adjacency edges = builder_.finish();
    const GraphFacts facts{.vertices = placement_.vertex_count(),
                           .edges = comm_.sum(edges.edge_count()),
                           .undirected = undirected,
                           .weights = weights_};
    return {comm_, facts, std::move(placement_), {}, std::move(edges), nullptr};
  }

 private:
  AdjacencyShape placed(AdjacencyShape shape) const {
    shape.first_row = placement_.numbers().begin(comm_.rank());
    shape.rows = placement_.numbers().end(comm_.rank()) - shape.first_row;
    return shape;
  }

  Communicator& comm_;
  Placement placement_;
  WeightWidth weights_;
  AdjacencyBuilder<A> builder_;
  std::atomic<std::uint64_t> added_ = 0;
};

/// The same vertices, with the out-edges of the listed ones turned round, and without weights.
Graph reversed(const Graph& graph, std::span<const Vertex> sources, Residence residence);

/// Not collective.
std::uint64_t out_edges_of(const Graph& graph, std::span<const Vertex> vertices);

enum class RepeatedEdges { kKeep, kMerge };

/// The graph as --undirected would have loaded it. Merging repeated edges drops the weights. It is
/// built once, and kept with the graph, where its own edges are.
const Graph& both_ways(const Graph& graph, RepeatedEdges repeats);
Footprint both_ways_footprint(const GraphShare& share, RepeatedEdges repeats);

}  // namespace graphbsp
