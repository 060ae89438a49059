// Refines without an index: reads the out-edges of every visited vertex, and looks for candidates.
// The work follows a rank's visits, however many ranks there are.
#pragma once

#include <span>

#include "src/ppr/context.hpp"
#include "src/ppr/refine/bit_filter.hpp"
#include "src/ppr/tally/vertex_table.hpp"

namespace graphbsp::ppr {

/// One thread's. The edges must be in memory.
class OutEdgeScan {
 public:
  /// Fills `inflows`, by candidate. Returns the number of edges that it read.
  std::uint64_t sum_inflows(Context& context, std::span<const Visit> visits,
                            std::span<const VertexNumber> candidates, Buffer<VisitSum>& inflows);

 private:
  /// An edge that may lead to a candidate.
  struct Hit {
    std::uint32_t sender;  // a place among the visits
    std::uint32_t edge;
  };
  struct Row {
    std::uint32_t begin;
    std::uint32_t end;
  };

  /// Lists the hits of the rows from `sender` on, until there are enough for a batch. Returns the
  /// next row.
  std::size_t find_hits(const EdgeBlock& edges, std::size_t sender, BitFilter filter);
  void search_long_row(const EdgeBlock& edges, std::uint32_t sender);
  void add_up_hits(const Context& context, const EdgeBlock& edges, std::span<const Visit> visits);

  VertexTable candidates_;
  Buffer<std::uint32_t> candidate_entries_;
  Buffer<std::uint64_t> filter_;
  Buffer<Row> rows_;  // by visit
  Buffer<Hit> hits_;
  Buffer<std::uint32_t> targets_;  // by hit
  Buffer<std::uint32_t> entries_;
  Buffer<VisitSum> sums_;  // by entry, and one more for false hits
  std::uint64_t edges_read_ = 0;
};

}  // namespace graphbsp::ppr
