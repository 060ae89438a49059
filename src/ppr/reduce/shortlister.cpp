#include "src/ppr/reduce/shortlister.hpp"

#include <algorithm>
#include <bit>

#include "src/ppr/refine/refiner.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::size_t kSampleStride = 16;
constexpr std::uint32_t kAboveZero = 1;

/// The bits of floats that are not negative compare as the floats do.
std::uint32_t key_of(const Visit& visit) { return std::bit_cast<std::uint32_t>(visit.mass); }

/// The key in `place` from the top among every `stride`th visit.
std::uint32_t key_in_place(std::span<const Visit> visits, std::size_t stride, std::size_t place,
                           Buffer<std::uint32_t>& sample) {
  sample.resize(visits.size() / stride);
  if (place >= sample.size()) return kAboveZero;
  for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = key_of(visits[i * stride]);
  sort_keys(sample);
  return std::max(sample[sample.size() - 1 - place], kAboveZero);
}

/// `kept` may be what `visits` views.
void keep_at_least(std::uint32_t threshold, std::span<const Visit> visits, Buffer<Visit>& kept) {
  kept.resize(visits.size());
  Visit* out = kept.data();
  for (const Visit visit : visits) {
    *out = visit;
    out += key_of(visit) >= threshold;
  }
  kept.truncate(out);
}

}  // namespace

std::span<const Visit> Shortlister::scale(std::span<const Visit> visits, const Effort& effort,
                                          Space& space) const {
  if (factors_.all_one()) return visits;
  const double whole = effort.start_mass();
  space.scaled.resize(visits.size());
  const auto fetch = [&](std::size_t i) { factors_.prefetch(graph_.local(visits[i].vertex)); };
  with_prefetch(visits.size(), fetch, [&](std::size_t i) {
    const auto [vertex, mass, deviation] = visits[i];
    const float factor = factors_.of(graph_.local(vertex), mass, whole);
    space.scaled[i] = {vertex, mass * factor, deviation * factor};
  });
  return space.scaled;
}

// A sample gives a threshold that half as many again as needed should pass. The exact one is then
// found among those.
void Shortlister::find_leaders(std::span<const Visit> visits, std::size_t needed, Space& space) {
  Buffer<Visit>& leaders = space.leaders;
  const std::size_t sample_place = needed / kSampleStride * 3 / 2 + 8;
  keep_at_least(key_in_place(visits, kSampleStride, sample_place, space.sample), visits, leaders);
  if (leaders.size() < needed) keep_at_least(kAboveZero, visits, leaders);
  if (leaders.size() > needed) {
    keep_at_least(key_in_place(leaders, 1, needed - 1, space.sample), leaders, leaders);
  }
}

void Shortlister::pick(std::span<const Visit> visits, std::span<const VertexNumber> excluded,
                       const Effort& effort, const Refiner* refiner, Buffer<Candidate>& best) {
  Space& space = spaces_.mine();
  const std::size_t needed = effort.candidates + excluded.size();
  find_leaders(scale(visits, effort, space), needed, space);
  if (space.leaders.size() > 2 * needed) keep_best(space.leaders, needed, graph_, key_of);
  for (const Visit& leader : space.leaders) {
    const Vertex slot = graph_.local(leader.vertex);
    prefetch(&graph_.ids().low[raw(slot)]);
    if (refiner != nullptr) refiner->prefetch_in_degree(slot);
  }
  best.clear();
  best.reserve(space.leaders.size());
  for (const auto& [vertex, score, deviation] : space.leaders) {
    if (std::binary_search(excluded.begin(), excluded.end(), vertex)) continue;
    const Vertex slot = graph_.local(vertex);
    const float factor = factors_[slot];
    const std::uint32_t in_degree = refiner != nullptr ? refiner->in_degree(slot) : 0;
    const bool refined =
        refiner != nullptr && Refiner::worth_refining(in_degree, score / factor, effort);
    best.push_back({graph_.id(slot), vertex, score, deviation, factor, in_degree, refined});
  }
  space.sorter.sort(best, effort.candidates);
}

}  // namespace graphbsp::ppr
