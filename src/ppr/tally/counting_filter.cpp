#include "src/ppr/tally/counting_filter.hpp"

#include <bit>

#include "graphbsp/core/sort.hpp"

namespace graphbsp::ppr {
namespace {

/// With fewer visits for each vertex needed, too many buckets tie.
constexpr std::size_t kLeastVisitsPerNeeded = 24;
constexpr std::size_t kSampleStride = 16;
/// The expected total takes this many of a bucket's 32 bits.
constexpr int kTotalBits = 28;
/// Hash collisions inflate the counts, so this many times as many buckets pass as are needed.
constexpr std::size_t kCollisionMargin = 3;

}  // namespace

std::uint32_t CountingFilter::threshold_for(std::size_t needed) {
  sample_.resize(buckets_.size() / kSampleStride);
  for (std::size_t i = 0; i < sample_.size(); ++i) {
    sample_[i] = buckets_[i * kSampleStride + i % kSampleStride];
  }
  sort_keys(sample_);
  const std::size_t place = kCollisionMargin * needed / kSampleStride + 8;
  return sample_[sample_.size() - std::min(place, sample_.size())];
}

std::optional<VisitSum> CountingFilter::tally_the_most_visited(std::span<const Visit> visits,
                                                               std::size_t needed,
                                                               Mass expected_total, Tally& tally) {
  if (visits.size() / kLeastVisitsPerNeeded < needed) return std::nullopt;
  const int shift =
      std::max(0, static_cast<int>(std::bit_width<std::uint64_t>(expected_total)) - kTotalBits);
  buckets_.assign(std::bit_ceil(visits.size() + 4096), 0);
  std::uint32_t* const buckets = buckets_.data();
  const std::uint32_t mask = buckets_.size() - 1;
  VisitSum total;
  for (const Visit& visit : visits) {
    const VisitSum one = VisitSum::of(visit);
    buckets[raw(visit.vertex) & mask] += (one.mass >> shift) + 1;  // rounded up, to be a bound
    total += one;
  }
  if ((total.mass >> shift) + visits.size() > UINT32_MAX) return std::nullopt;

  const std::uint32_t threshold = threshold_for(needed);
  passed_.resize(visits.size());
  Visit* out = passed_.data();
  for (const Visit& visit : visits) {
    *out = visit;
    out += buckets[raw(visit.vertex) & mask] > threshold;
  }
  passed_.truncate(out);
  tally.reset(passed_.size());
  tally.add(passed_);

  // Ranks compare masses as floats, so a vertex that was held back must not tie even then.
  const auto held_back = static_cast<float>(Mass{threshold} << shift);
  std::size_t above = 0;
  for (std::uint32_t entry = 0; entry < tally.size(); ++entry) {
    above += static_cast<float>(tally[entry].mass) > held_back;
  }
  return above >= needed ? std::optional(total) : std::nullopt;
}

}  // namespace graphbsp::ppr
