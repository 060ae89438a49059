#include "src/ppr/tally/counting_filter.hpp"

#include <algorithm>
#include <bit>

#include "graphbsp/core/sort.hpp"

namespace graphbsp::ppr {
namespace {

/// With fewer visits for each vertex needed, too many buckets tie.
constexpr std::size_t kLeastVisitsPerNeeded = 24;
constexpr std::size_t kSampleStride = 16;
/// The total takes this many of a bucket's 32 bits.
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

std::optional<VisitSum> CountingFilter::tally_the_most_visited(const AttemptVisits& visits,
                                                               std::size_t needed, Tally& tally,
                                                               Buffer<Visit>& tallied) {
  if (visits.size() / kLeastVisitsPerNeeded < needed || visits.size() > INT32_MAX)
    return std::nullopt;
  const auto singles = static_cast<Mass>(visits.singles());
  VisitSum total{
      singles * visits.single_mass,
      (2 * static_cast<Mass>(visits.deviating_up.size()) - singles) * visits.single_mass};
  for (const Visit& visit : visits.of_groups) total += VisitSum::of(visit);
  const int shift =
      std::max(0, static_cast<int>(std::bit_width<std::uint64_t>(total.mass)) - kTotalBits);
  const auto bound = [shift](Mass mass) { return static_cast<std::uint32_t>(mass >> shift) + 1; };

  buckets_.assign(std::bit_ceil(visits.size() + 4096), 0);
  const auto bucket_of = [buckets = buckets_.data(), mask = buckets_.size() - 1](
                             VertexNumber vertex) -> auto& { return buckets[raw(vertex) & mask]; };
  for (const Visit& visit : visits.of_groups) {
    bucket_of(visit.vertex) += bound(static_cast<Mass>(visit.mass));
  }
  const std::uint32_t single = bound(visits.single_mass);
  for (const std::span<const VertexNumber> some : {visits.deviating_up, visits.deviating_down}) {
    for (const VertexNumber vertex : some) bucket_of(vertex) += single;
  }

  const std::uint32_t threshold = threshold_for(needed);
  const auto pass = [&]<class T>(std::span<const T> records, Buffer<T>& passed) {
    passed.resize(records.size());
    T* out = passed.data();
    for (const T& record : records) {
      *out = record;
      out += bucket_of(vertex_of(record)) > threshold;
    }
    return std::span<const T>(passed.data(), out);
  };
  const AttemptVisits passed{pass(visits.of_groups, passed_groups_),
                             pass(visits.deviating_up, passed_up_),
                             pass(visits.deviating_down, passed_down_), visits.single_mass};
  tally.reset(passed.size());
  tally.add(passed);
  tallied.clear();
  tally.append_to(tallied);

  // Ranks compare masses as floats, so a vertex that was held back must not tie even then.
  const auto held_back = static_cast<float>(Mass{threshold} << shift);
  const std::size_t above =
      std::ranges::count_if(tallied, [&](const Visit& visit) { return visit.mass > held_back; });
  return above >= needed ? std::optional(total) : std::nullopt;
}

}  // namespace graphbsp::ppr
