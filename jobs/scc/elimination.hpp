// Shrinks a graph of low degrees, and keeps who reaches whom among the vertices that are left.
//
// A search along a chain of small cycles would take a superstep for each vertex. So vertices with
// few edges are bypassed first: each of a vertex's in-neighbours gets an edge to each of its
// out-neighbours. A superstep does that for a set of which no two are neighbours, about a third of
// them, so a chain is gone in a number of supersteps that grows with the logarithm of its length.
//
// Afterwards they come back in the reverse order. A vertex lies on a cycle only if one of its
// in-neighbours and one of its out-neighbours are in the same component, which is then its own.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/vertex/derived_graph.hpp"

namespace graphbsp::scc {

/// A vertex's ancestor and descendant of the lowest priority. All members of a component have the
/// same pair.
struct Pivots {
  VertexNumber ancestor;
  VertexNumber descendant;

  /// Whether they are one vertex, which then stands for the component.
  bool name_component() const { return ancestor == descendant; }
  bool operator==(const Pivots&) const = default;
};

/// Every call is collective.
class Elimination {
 public:
  /// The graphs are each other's reverse, and have no loops or repeated edges. They are replaced in
  /// each step. Vertices that are `removed` do not count, and those that are bypassed join them.
  Elimination(Graph& forward, Graph& backward, VertexArray<bool>& removed, Residence residence)
      : forward_(forward), backward_(backward), removed_(removed), residence_(residence) {}

  static Footprint footprint(const GraphShare& share);

  /// One superstep. Returns false, and does nothing, once too few vertices have few edges, or if
  /// memory is short.
  bool step();
  /// Given the values of the vertices that are left, sets those of the bypassed ones.
  void restore(VertexArray<Pivots>& pivots) const;

 private:
  struct Bypassed {
    Vertex vertex;
    std::uint16_t in_degree;
    std::uint16_t out_degree;
  };
  /// What one step has bypassed.
  struct Level {
    memory::Grant room;
    Buffer<Bypassed> vertices;
    Buffer<VertexNumber> neighbors;  // for each vertex, its in-neighbours and then its targets
  };

  Buffer<Vertex> choose_apart(std::span<const Vertex> candidates) const;
  void record(std::span<const Vertex> chosen, Level& level) const;
  void bypass(const Level& level);

  Graph& forward_;
  Graph& backward_;
  VertexArray<bool>& removed_;
  Residence residence_;
  std::vector<Level> levels_;
};

}  // namespace graphbsp::scc
