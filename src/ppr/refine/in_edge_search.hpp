// Refines with an index: reads the candidates' in-edges, and looks for visited vertices. That is
// quicker than a scan on few ranks, but each rank must look up every candidate.
#pragma once

#include <span>

#include "src/ppr/context.hpp"
#include "src/ppr/refine/bit_filter.hpp"
#include "src/ppr/refine/flow.hpp"
#include "src/ppr/refine/target_index.hpp"
#include "src/ppr/refine/visit_index.hpp"

namespace graphbsp::ppr {

/// One thread's.
class InEdgeSearch {
 public:
  static Footprint footprint(const GraphShare& share);
  /// What a thread takes on top if it `may_use_table`.
  static std::size_t table_bytes(const Graph& graph) {
    return graph.local_count() * sizeof(std::uint32_t);
  }

  /// Fills `inflows`, by candidate.
  void sum_inflows(Context& context, const TargetIndex& index, bool may_use_table,
                   std::span<const Visit> visits, std::span<const VertexNumber> candidates,
                   Buffer<VisitSum>& inflows);

 private:
  using Rows = std::span<const TargetIndex::Found>;

  template <bool kWeighted>
  void find_hits(const Adjacency& in_edges, Rows rows, BitFilter visited, BlockSpace& edges);
  std::span<const Visit> likely_senders(std::span<const Visit> visits);
  bool has_table(const Graph& graph, std::size_t hits);
  void compute_flows(const Context& context, std::span<const Visit> senders);
  template <bool kWeighted>
  void add_up_hits(Rows rows, Buffer<VisitSum>& inflows, auto entry_of) const;

  Buffer<std::uint64_t> filter_;
  Buffer<TargetIndex::Found> rows_;
  Buffer<const std::uint32_t*> lines_;
  Buffer<std::uint32_t> hits_;  // the sources of in-edges that may have been visited
  Buffer<Weight> hit_weights_;
  Buffer<std::size_t> hit_ends_;  // by row
  Buffer<std::uint32_t> places_;
  Buffer<Visit> sender_visits_;  // the visits to those
  VisitIndex senders_;
  Buffer<std::uint32_t> entries_;  // by hit: its sender's place
  Buffer<VisitSum> even_flows_;    // by sender, where there are no weights
  Buffer<Flow> flows_;
  Buffer<std::uint32_t> entry_by_slot_;
  std::uint64_t hits_without_table_ = 0;
};

}  // namespace graphbsp::ppr
