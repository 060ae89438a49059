// Finds a source's most visited vertices without tallying the many that it visits once or twice.
#pragma once

#include <span>

#include "src/walk/ppr/tally.hpp"

namespace graphbsp::ppr {

/// Visits are first summed in buckets that vertices share. A bucket's sum bounds those of its
/// vertices, so only the visits of the fullest buckets need an exact tally.
class Sieve {
 public:
  /// If it returns true, `tally` has the `needed` vertices of most mass with all that tie with
  /// them, and others whose masses are complete too; `total` is the mass of all visits.
  bool sift(std::span<const Word> visits, std::size_t needed, Mass expected_total, Tally& tally,
            Mass& total);

 private:
  Buffer<std::uint32_t> buckets_;
  Buffer<std::uint32_t> sample_;
  Buffer<Word> passed_;
};

}  // namespace graphbsp::ppr
