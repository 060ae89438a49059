// How close the rows come to the exact scores, on a sample of the user's own sources.
#pragma once

#include <cstdint>

#include "graphbsp/walk/ppr_engine.hpp"
#include "graphbsp/walk/sources.hpp"

namespace graphbsp::ppr {

/// Means over the sampled sources.
struct Verified {
  std::uint64_t sources = 0;
  /// The share of the exact top K that was returned. A vertex within 1e-4 of the Kth counts.
  double precision = 0;
  /// Of the returned scores, relative to the exact ones.
  double score_error = 0;
  /// The share of right entries, as the promise counts them.
  double share = 0;
};

/// Of an engine, and of verifying so many of its rows once it is done.
Footprint with_verifying(Footprint engine, const GraphShare& share, const PprOptions& options,
                         std::uint64_t sample);

/// Collective. The sample depends on the run's seed.
Verified verify(Run& run, const PprOptions& options, Sources& sources, std::uint64_t sample);

}  // namespace graphbsp::ppr
