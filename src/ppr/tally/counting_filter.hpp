// Finds a source's most visited vertices without tallying the many that it visits once or twice.
// Refining needs those too, so this serves only attempts that are not refined.
#pragma once

#include <optional>
#include <span>

#include "src/ppr/tally/tally.hpp"

namespace graphbsp::ppr {

/// Visits are first summed in buckets that vertices share. A bucket's sum bounds those of its
/// vertices, so only the visits of the fullest buckets need an exact tally.
class CountingFilter {
 public:
  /// Returns the sum of all visits, or nothing where filtering would not pay or did not work.
  /// With a sum, `tallied` has the `needed` vertices of most mass, all that tie with them, and some
  /// others, each with all of its visits.
  std::optional<VisitSum> tally_the_most_visited(const AttemptVisits& visits, std::size_t needed,
                                                 Tally& tally, Buffer<Visit>& tallied);

 private:
  /// A bucket's sum that a few times `needed` buckets exceed.
  std::uint32_t threshold_for(std::size_t needed);

  Buffer<std::uint32_t> buckets_;
  Buffer<std::uint32_t> sample_;
  Buffer<Visit> passed_groups_;
  Buffer<VertexNumber> passed_up_;
  Buffer<VertexNumber> passed_down_;
};

}  // namespace graphbsp::ppr
