// One exact step for a source's candidates: in place of its own noisy count, a candidate gets what
// flows into it from every visited vertex. Each rank adds up the edges that it owns.
#pragma once

#include <optional>
#include <span>

#include "graphbsp/partition/sparse_bitset.hpp"
#include "src/walk/ppr/context.hpp"

namespace graphbsp::ppr {

class Refiner {
 public:
  /// Collective. Indexes this rank's edges by target.
  explicit Refiner(Context& context);

  /// False for a hub whose many in-edges would cost much and improve its count little.
  bool worth_refining(std::uint32_t slot, double mass) const {
    return in_degrees_[slot] * mass <= work_bar_;
  }
  void prefetch(std::uint32_t slot) const { __builtin_prefetch(in_degrees_.data() + slot); }

  /// Writes this rank's part of the mass that flows into each candidate. `visits` has each vertex
  /// once, and is drained.
  void sum_inflows(VisitLog& visits, std::span<const std::uint32_t> candidates, Mass* inflows);

 private:
  struct Space {
    Buffer<std::uint64_t> filter;
    Buffer<double> flows;  // by tally entry
    Buffer<double> out_weights;
    Buffer<std::uint32_t> rows;
    Buffer<std::uint32_t> hits;
    Buffer<std::uint32_t> hit_edges;
    Buffer<std::uint32_t> entries;
  };

  template <class A>
  Adjacency index_by_target();
  void count_in_degrees();
  void load_visits(VisitLog& visits, Workspace& shared, Space& space) const;
  template <bool kWeighted>
  Mass inflow(const EdgeBlock& block, std::uint32_t row, const Tally& tally, Space& space) const;

  Context& context_;
  /// Numbers the rows of the index. Absent where the rank's edges reach most vertices anyway.
  std::optional<SparseBitset> targets_;
  Adjacency own_index_;
  const Adjacency* index_ = &own_index_;
  Buffer<std::uint32_t> in_degrees_;
  double work_bar_;
  PerThread<Space> spaces_;
};

}  // namespace graphbsp::ppr
