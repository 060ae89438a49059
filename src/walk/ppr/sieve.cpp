#include "src/walk/ppr/sieve.hpp"

#include "graphbsp/core/sort.hpp"

namespace graphbsp::ppr {
namespace {

/// With fewer visits for each vertex needed, too many buckets tie.
constexpr std::size_t kWorthSifting = 24;
constexpr std::size_t kSampleStride = 16;
/// The expected total takes this many of a bucket's 32 bits.
constexpr int kTotalBits = 28;

}  // namespace

bool Sieve::sift(std::span<const Word> visits, std::size_t needed, Mass expected_total,
                 Tally& tally, Mass& total) {
  if (visits.size() / kWorthSifting < needed) return false;
  const int shift =
      std::max(0, static_cast<int>(std::bit_width<Word>(expected_total)) - kTotalBits);
  buckets_.assign(std::bit_ceil(visits.size() + 4096), 0);
  std::uint32_t* const buckets = buckets_.data();
  const std::uint32_t mask = buckets_.size() - 1;
  Mass sum = 0;
  for (const Word visit : visits) {
    const auto mass = static_cast<Mass>(mass_of(visit));
    buckets[vertex_of(visit) & mask] += (mass >> shift) + 1;
    sum += mass;
  }
  total = sum;
  if ((sum >> shift) + visits.size() > UINT32_MAX) return false;

  sample_.resize(buckets_.size() / kSampleStride);
  for (std::size_t i = 0; i < sample_.size(); ++i)
    sample_[i] = buckets[i * kSampleStride + i % kSampleStride];
  sort_keys(sample_);
  // Strangers swell the buckets, so three times as many pass as are needed.
  const std::size_t place = std::min(3 * needed / kSampleStride + 8, sample_.size());
  const std::uint32_t bar = sample_[sample_.size() - place];

  passed_.resize(visits.size());
  Word* out = passed_.data();
  for (const Word visit : visits) {
    *out = visit;
    out += buckets[vertex_of(visit) & mask] > bar;
  }
  passed_.truncate(out);
  tally.reset(passed_.size());
  tally.add(passed_);

  // Ranks compare masses as floats, so a vertex that was held back must not tie even then.
  const auto held_back = static_cast<float>(Mass{bar} << shift);
  std::size_t above = 0;
  for (std::uint32_t entry = 0; entry < tally.size(); ++entry) {
    above += static_cast<float>(tally.mass(entry)) > held_back;
  }
  return above >= needed;
}

}  // namespace graphbsp::ppr
