// This rank's edges, indexed by their targets, wherever those are.
#pragma once

#include <optional>
#include <span>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/partition/detail/sparse_bitset.hpp"

namespace graphbsp::ppr {

class TargetIndex {
 public:
  /// Collective. It is built once, and kept with the graph.
  static const TargetIndex& of(const Graph& graph);
  static bool is_built(const Graph& graph);
  /// On a lone rank, the graph's in-edges come on top.
  static Footprint footprint(const GraphShare& share);

  /// A row holds the internal numbers of the edges' sources.
  const Adjacency& edges() const { return in_edges_ != nullptr ? *in_edges_ : edges_; }

  struct Found {
    std::uint32_t place;  // among the targets that were asked for
    std::uint32_t row;
  };
  /// Lists those of `targets` that this rank has an edge to.
  void find(std::span<const VertexNumber> targets, Buffer<Found>& found) const;

 private:
  explicit TargetIndex(const Graph& graph);
  template <class A>
  Adjacency sort_by_target(const Graph& graph);

  /// Set for a lone rank, whose edges by target are the graph's in-edges.
  const Adjacency* in_edges_ = nullptr;
  /// Numbers the rows. Absent where the rank's edges reach most vertices anyway.
  std::optional<SparseBitset> targets_;
  Adjacency edges_;
};

}  // namespace graphbsp::ppr
