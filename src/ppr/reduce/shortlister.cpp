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

// A sample gives a threshold that about 1.5 times `needed` visits should pass. The exact threshold
// is then found among those.
void Shortlister::find_leaders(std::span<const Visit> visits, std::size_t needed, Space& space) {
  Buffer<Visit>& leaders = space.leaders;
  const std::size_t sample_place = needed / kSampleStride * 3 / 2 + 8;
  keep_at_least(key_in_place(visits, kSampleStride, sample_place, space.sample), visits, leaders);
  if (leaders.size() < needed) keep_at_least(kAboveZero, visits, leaders);
  if (leaders.size() > needed) {
    keep_at_least(key_in_place(leaders, 1, needed - 1, space.sample), leaders, leaders);
  }
}

std::span<const Candidate> Shortlister::pick(std::span<const Visit> visits,
                                             std::span<const VertexNumber> excluded,
                                             std::size_t count, const Effort& effort,
                                             const Refiner* refiner) {
  Space& space = spaces_.mine();
  const std::size_t needed = count + excluded.size();
  find_leaders(scale(visits, effort, space), needed, space);
  // Up to so many ties, the vectorised sort is the quicker way to be rid of them.
  constexpr std::size_t kSortedTies = 4096;
  if (space.leaders.size() > 2 * needed + kSortedTies) {
    keep_best(space.leaders, needed, graph_, key_of);
  }
  for (const Visit& leader : space.leaders) {
    prefetch(&graph_.ids().low[raw(graph_.local(leader.vertex))]);
  }
  Buffer<Candidate>& best = space.best;
  best.clear();
  for (const auto& [vertex, score, deviation] : space.leaders) {
    if (std::binary_search(excluded.begin(), excluded.end(), vertex)) continue;
    const Vertex slot = graph_.local(vertex);
    best.push_back({graph_.id(slot), vertex, score, deviation, factors_[slot]});
  }
  space.sorter.sort(best, count);
  if (refiner == nullptr) return best;

  const InDegrees& in_degrees = refiner->in_degrees();
  for (const Candidate& candidate : best) in_degrees.prefetch(graph_.local(candidate.vertex));
  for (Candidate& candidate : best) {
    candidate.in_degree = in_degrees[graph_.local(candidate.vertex)];
    candidate.refined =
        Refiner::worth_refining(candidate.in_degree, candidate.score / candidate.factor, effort);
  }
  return best;
}

}  // namespace graphbsp::ppr
