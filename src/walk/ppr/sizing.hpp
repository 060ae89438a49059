// How many sources the PPR engine has under way. No result depends on these numbers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp::ppr {

struct Sizing {
  /// `memory` is what the tightest rank has for the engine; `threads`, the most that a rank has.
  Sizing(const PprOptions& options, const GraphFacts& graph, int ranks, int threads, bool by_blocks,
         std::uint64_t memory);

  /// What a rank usually holds for a run of so many rows: of the sources under way, and in all.
  std::uint64_t log_bytes(std::uint64_t rows) const;
  std::uint64_t working_bytes(std::uint64_t rows) const;

  std::uint64_t source_bytes;  // on one rank, at the worst
  std::uint64_t row_bytes;
  std::size_t cohort;          // sources
  std::size_t first_admitted;  // cohorts a superstep, to begin with
  std::size_t most_admitted;   // the same, where supersteps prove slow
  std::size_t most_live;       // cohorts
  std::size_t fewest_rows;     // of a window
  std::size_t most_rows;

 private:
  int ranks_;
  double usual_source_bytes_;  // on all ranks together
  double usually_live_;        // sources
};

}  // namespace graphbsp::ppr
