// Brings walkers and the edges of their vertices together, whether those are in memory or on disk.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "graphbsp/walk/edge_sampler.hpp"
#include "src/walk/path/window.hpp"

namespace graphbsp::path {

/// Calls `visit(block, chunk of walkers)` from many threads, until each walker has been in a chunk.
/// It may reorder the walkers first. `first_number` is that of row 0.
template <class W, class Visit>
void sweep(const EdgeSampler& sampler, std::uint32_t first_number, Buffer<W>& walkers,
           Visit&& visit) {
  PerThread<EdgeSampler::Space> spaces;
  const auto in_chunks = [&](const SamplerBlock& block, std::span<W> part) {
    parallel_ranges(part.size(), kChunk, [&](std::size_t begin, std::size_t end) {
      visit(block, part.subspan(begin, end - begin));
    });
  };
  if (sampler.at_hand()) return in_chunks(sampler.block(0, spaces[0]), walkers);
  const auto edges_wanted = [&] {
    std::uint64_t edges = 0;
    for (const W& walker : walkers) edges += sampler.edges().degree(walker.vertex - first_number);
    return edges;
  };
  if (sampler.prefers_rows(walkers.size()) &&
      sampler.prefers_rows(walkers.size(), edges_wanted())) {
    return parallel_for(walkers.size(), [&](std::size_t i) {
      visit(sampler.row(walkers[i].vertex - first_number, spaces.mine()),
            walkers.span().subspan(i, 1));
    });
  }

  const RangeIndex& blocks = sampler.edges().blocks();
  std::vector<std::size_t> ends(blocks.size() + 1);
  for (const W& walker : walkers) ++ends[blocks.find(walker.vertex - first_number) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  Buffer<W> sorted(walkers.size());
  for (const W& walker : walkers)
    sorted[ends[blocks.find(walker.vertex - first_number)]++] = walker;
  walkers = std::move(sorted);
  for (std::size_t index = 0, begin = 0; index < blocks.size(); begin = ends[index++]) {
    if (begin == ends[index]) continue;
    in_chunks(sampler.block(index, spaces[0]), walkers.span().subspan(begin, ends[index] - begin));
  }
}

/// Collective. Replaces `walkers` by those that are sent to this rank, and returns the votes.
template <class W>
Votes migrate(Communicator& comm, Outbox<W>& outbox, Buffer<W>& walkers, Votes votes = {}) {
  const std::vector<Parcel> parcels = outbox.parcels();
  for (const Parcel& parcel : parcels) votes.sum[0] += parcel.bytes.size() / sizeof(W);
  walkers.clear();
  const auto receive = [&](int, std::span<const W> arrived) { walkers.append(arrived); };
  votes = exchange<W>(comm, parcels, receive, votes);
  outbox.clear();
  return votes;
}

}  // namespace graphbsp::path
