// How close a PPR method comes to the exact scores, on a sample of the user's own sources.
#pragma once

#include <cstdint>

#include "graphbsp/walk/ppr_engine.hpp"
#include "graphbsp/walk/sources.hpp"

namespace graphbsp {

/// What every rank holds for each entry of a row while it is compared.
inline constexpr std::uint64_t kVerifiedEntryBytes = 48;

/// Means over the sampled sources.
struct PprPrecision {
  std::uint64_t sources;
  /// The share of the exact top K that was returned. A vertex that ties with the Kth counts.
  double precision;
  /// Of the returned scores, relative to the exact ones.
  double score_error;
};

/// Collective. The sample depends on the run's seed.
PprPrecision measure_precision(Run& run, const PprOptions& options, Sources& sources,
                               std::uint64_t sample);

}  // namespace graphbsp
