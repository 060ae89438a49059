// How many attempts the PPR engine has under way. No result depends on these numbers.
#pragma once

#include <cstddef>
#include <cstdint>

#include "graphbsp/graph/share.hpp"
#include "src/ppr/effort/effort.hpp"

namespace graphbsp::ppr {

class Sizing {
 public:
  /// `spare` is what the tightest rank has beyond the fixed bytes of the two footprints below.
  /// `threads` is the most that a rank has.
  Sizing(const PprOptions& options, const GraphShare& share, int threads, bool on_disk,
         std::uint64_t spare);

  /// Of a window of so many rows, and of its attempts while they are under way.
  Footprint window_footprint(std::uint64_t rows) const;
  Footprint attempts_footprint(const Effort& effort, std::uint64_t rows) const;

  int threads() const { return threads_; }
  /// On one rank, at the worst: what an attempt holds, and what a thread needs to tally it.
  double attempt_bytes(const Effort& effort) const;
  double workspace_bytes(const Effort& effort) const;
  /// What one attempt needs by itself.
  double least_bytes(const Effort& effort) const {
    return attempt_bytes(effort) + workspace_bytes(effort);
  }
  Sizing with_more_room(std::uint64_t bytes) const {
    Sizing sizing = *this;
    sizing.more_room_ += static_cast<double>(bytes);
    return sizing;
  }
  /// What the attempts under way, or the solver, may take beyond the least that they need.
  double room() const { return spare_ - window_bytes() + more_room_; }
  /// Whether an attempt's visits wait in scratch, so that it needs its bytes only as it sets out.
  bool parks(const Effort& effort) const { return on_disk_ && effort.method == PprMethod::kWalks; }
  /// How much of one cohort an attempt fills.
  double cohort_share(const Effort& effort) const;
  /// Cohorts that set out in a superstep, unless the network proves slow.
  std::size_t first_admitted() const { return on_disk_ ? SIZE_MAX / 2 : threads_; }

  std::uint64_t row_bytes() const;
  /// Of a window.
  std::size_t most_rows() const;
  std::size_t fewest_rows(const Effort& usual) const;
  /// What a rank usually holds of the attempts under way, in a run of so many rows.
  std::uint64_t usual_bytes(const Effort& usual, std::uint64_t rows) const;

 private:
  double bytes_on_all_ranks(const Effort& effort) const;
  double window_bytes() const;
  double skewed_share() const;
  double admitted_at_once(const Effort& effort) const;

  double restart_;
  std::uint64_t top_;
  GraphFacts graph_;
  int ranks_;
  std::uint64_t vertices_;   // of the rank
  std::uint64_t hub_edges_;  // whose neighbours are excluded
  bool has_factors_;
  bool has_reserve_;
  int threads_;
  bool on_disk_;
  double spare_;
  double more_room_ = 0;
};

}  // namespace graphbsp::ppr
