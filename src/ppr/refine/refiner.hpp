// One exact step for a source's candidates: in place of its own noisy count, a candidate gets what
// flows into it from every visited vertex. Each rank adds up the edges that it owns.
#pragma once

#include <span>

#include "src/ppr/context.hpp"
#include "src/ppr/refine/bit_filter.hpp"
#include "src/ppr/refine/target_index.hpp"

namespace graphbsp::ppr {

class Refiner {
 public:
  /// Collective.
  explicit Refiner(Context& context);
  static Footprint footprint(const GraphShare& share);

  /// False for a hub whose many in-edges would cost much and improve its count little.
  static bool worth_refining(std::uint32_t in_degree, double mass, const Effort& effort) {
    constexpr double kMostPerWalk = 256;  // in-edges times visits
    return in_degree * mass <= kMostPerWalk * effort.start_mass();
  }
  std::uint32_t in_degree(Vertex vertex) const { return index_.in_degrees()[raw(vertex)]; }
  void prefetch_in_degree(Vertex vertex) const { prefetch(&index_.in_degrees()[raw(vertex)]); }

  /// This rank's part of what flows into each candidate, until the thread's next call. Empties
  /// `log`.
  std::span<const VisitSum> sum_inflows(VisitLog& log, std::span<const VertexNumber> candidates);
  void release(std::size_t thread) { spaces_[thread] = {}; }

 private:
  struct WeightedFlow {
    double mass;
    double deviation;
    double out_weight;
  };
  struct Space {
    Buffer<std::uint64_t> filter;
    Buffer<std::uint32_t> rows;  // by candidate
    Buffer<const std::uint32_t*> lines;
    Buffer<std::uint32_t> hits;  // the sources of in-edges that may have been visited
    Buffer<Weight> hit_weights;
    Buffer<std::size_t> hit_ends;  // by candidate
    Buffer<std::uint32_t> places;
    Buffer<Visit> senders;          // the visits to those
    Buffer<std::uint32_t> entries;  // by hit
    Buffer<VisitSum> flows;         // by entry: along each edge, where there are no weights
    Buffer<WeightedFlow> weighted_flows;
    Buffer<VisitSum> inflows;             // by candidate
    Buffer<std::uint32_t> entry_by_slot;  // made once a source has many hits
  };

  std::span<const std::uint32_t> next_chunk(std::span<const std::uint32_t> rows) const;
  template <bool kWeighted>
  void find_hits(std::span<const std::uint32_t> rows, BitFilter visited, BlockSpace& edges,
                 Space& space) const;
  void tally_senders(std::span<const Visit> visits, bool all_hits_known, Tally& tally,
                     Space& space) const;
  /// False where the table by slot does not fit.
  bool fill_table(const VertexTable& senders, Space& space) const;
  template <bool kWeighted>
  static void add_up_hits(Space& space, auto entry_of);

  Context& context_;
  TargetIndex index_;
  memory::Grant tables_;  // for each thread's `entry_by_slot`
  PerThread<Space> spaces_;
};

}  // namespace graphbsp::ppr
