// This rank's edges, indexed by their targets, wherever those are.
#pragma once

#include <optional>

#include "graphbsp/partition/detail/sparse_bitset.hpp"
#include "graphbsp/vertex/engine.hpp"

namespace graphbsp::ppr {

class TargetIndex {
 public:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  /// Collective.
  explicit TargetIndex(VertexEngine& layouts);
  /// On a lone rank, the graph's in-edges come on top.
  static Footprint footprint(const GraphShare& share);

  /// A row holds the internal numbers of the edges' sources.
  const Adjacency& edges() const { return in_edges_ != nullptr ? *in_edges_ : edges_; }
  std::uint32_t row_of(std::uint32_t target) const {
    if (!targets_) return target;
    return targets_->contains(target) ? targets_->number_of(target) : kAbsent;
  }
  /// Over all ranks, by slot.
  std::span<const std::uint32_t> in_degrees() const { return in_degrees_; }

 private:
  template <class A>
  Adjacency sort_by_target();
  void count_in_degrees();

  const Graph& graph_;
  /// Set for a lone rank, whose edges by target are the graph's in-edges.
  const Adjacency* in_edges_ = nullptr;
  /// Numbers the rows. Absent where the rank's edges reach most vertices anyway.
  std::optional<SparseBitset> targets_;
  Adjacency edges_;
  Buffer<std::uint32_t> in_degrees_;
};

}  // namespace graphbsp::ppr
