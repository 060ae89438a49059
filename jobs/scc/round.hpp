// One round of work on the open vertices, over the edges that stay inside a part.
//
// First they are trimmed: a vertex that no cycle reaches, or that reaches no cycle, is a component
// by itself. Then those with few edges are bypassed (elimination.hpp). Each of the others draws a
// random priority, and learns the lowest priority among its ancestors and among its descendants.
// Where the two are the same vertex's, it is in that vertex's component. Otherwise the pair is its
// new part, as all members of a component have the same pair.
//
// Random priorities cut a chain of components as quicksort's pivots cut an array, so the number of
// rounds grows with the logarithm of its length.
#pragma once

#include <cstdint>
#include <functional>

#include "graphbsp/vertex/derived_graph.hpp"
#include "jobs/scc/elimination.hpp"
#include "jobs/scc/solution.hpp"

namespace graphbsp::scc {

/// Every call is collective.
class Round {
 public:
  static Footprint footprint(const GraphShare& share);

  Round(const Graph& graph, Solution& solution, std::uint32_t number);

  std::uint64_t open_vertices() const { return forward_.facts().vertices; }
  /// One superstep. Returns false after the last, which updates the solution.
  bool step();

 private:
  /// Random bits in the high half, and the vertex's number in the low half.
  using Priority = std::uint64_t;
  /// A superstep of a stage, which returns whether it needs another.
  using Stage = std::function<bool()>;
  enum StageName {
    kTrimSources,
    kTrimSinks,
    kEliminate,
    kTrimLastSources,
    kTrimLastSinks,
    kFindAncestors,
    kFindDescendants,
    kStages
  };

  Stage make_stage(int stage);
  Stage trim(const Graph& along, const Graph& against, std::uint64_t most_steps);
  Stage spread_priorities(const Graph& along, VertexArray<Priority>& lowest);
  void finish();

  const Graph& graph_;
  Solution& solution_;
  std::uint32_t number_;
  Buffer<Vertex> open_;  // the vertices of the two graphs below, as slots of graph_
  SpareRoom room_;
  Graph backward_;
  Graph forward_;
  VertexArray<bool> removed_;  // trimmed or bypassed
  Elimination elimination_{forward_, backward_, removed_, room_.residence()};
  VertexArray<Priority> lowest_ancestor_;
  VertexArray<Priority> lowest_descendant_;
  bool trimming_left_ = false;
  int stages_done_ = 0;
  Stage stage_;
};

}  // namespace graphbsp::scc
