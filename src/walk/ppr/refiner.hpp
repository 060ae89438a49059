// One exact step for a source's candidates: in place of its own noisy count, a candidate gets what
// flows into it from every visited vertex. Each rank adds up the edges that it owns.
#pragma once

#include <span>

#include "src/walk/ppr/bit_filter.hpp"
#include "src/walk/ppr/context.hpp"
#include "src/walk/ppr/target_index.hpp"

namespace graphbsp::ppr {

class Refiner {
 public:
  Refiner(Context& context, const TargetIndex& index);

  /// False for a hub whose many in-edges would cost much and improve its count little.
  bool worth_refining(std::uint32_t slot, double mass) const {
    return index_.in_degrees()[slot] * mass <= work_bar_;
  }
  void prefetch_slot(std::uint32_t slot) const { prefetch(index_.in_degrees().data() + slot); }

  /// Writes this rank's part of the mass that flows into each candidate. Empties `visits`.
  void sum_inflows(VisitLog& visits, std::span<const std::uint32_t> candidates, Mass* inflows);

 private:
  struct Space {
    Buffer<std::uint64_t> filter;
    Buffer<std::uint32_t> rows;  // by candidate
    Buffer<const std::uint32_t*> lines;
    Buffer<std::uint32_t> hits;  // the sources of in-edges that may have been visited
    Buffer<Weight> hit_weights;
    Buffer<std::size_t> hit_ends;  // by candidate
    Buffer<std::uint32_t> places;
    Buffer<Word> senders;           // the visits to those
    Buffer<std::uint32_t> entries;  // by hit
    Buffer<double> flows;           // by entry
    Buffer<double> out_weights;
    Buffer<std::uint16_t> entry_by_slot;  // made once a source has many hits
  };

  template <bool kWeighted>
  void find_hits(BitFilter visited, BlockSpace& edges, Space& space) const;
  void tally_senders(std::span<const Word> visits, Tally& tally, Space& space) const;
  /// False where the table by slot would not pay, or does not fit.
  bool prepare_table(Space& space, std::size_t entries) const;
  template <bool kWeighted>
  static void add_up_hits(const Space& space, auto entry_of, Mass* inflows);

  Context& context_;
  const TargetIndex& index_;
  double work_bar_;
  PerThread<Space> spaces_;
};

}  // namespace graphbsp::ppr
