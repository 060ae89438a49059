// Brings walkers and the edges of their vertices together, whether those are in memory or on disk.
#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include "src/walk/edge_sampler.hpp"
#include "src/walk/path/window.hpp"
#include "src/walk/sweep.hpp"

namespace graphbsp::path {

/// In the order of the blocks that hold their rows.
template <class W>
void sort_by_block(const RangeIndex& blocks, std::uint32_t first_number, Buffer<W>& walkers) {
  std::vector<std::size_t> next(blocks.size() + 1);
  for (const W& walker : walkers) ++next[blocks.find(walker.vertex - first_number) + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  Buffer<W> sorted(walkers.size());
  for (const W& walker : walkers)
    sorted[next[blocks.find(walker.vertex - first_number)]++] = walker;
  walkers = std::move(sorted);
}

/// Calls `visit(block, chunk of walkers)` from many threads, until each walker has been in a chunk.
/// It may reorder the walkers first. `first_number` is that of row 0.
template <class W, class Visit>
void sweep(const EdgeSampler& sampler, std::uint32_t first_number, Buffer<W>& walkers,
           Visit&& visit) {
  if (sampler.in_memory()) {
    EdgeSampler::Space unused;
    const SamplerBlock block = sampler.block(0, unused);
    return parallel_ranges(walkers.size(), kChunk, [&](std::size_t begin, std::size_t end) {
      visit(block, walkers.span().subspan(begin, end - begin));
    });
  }
  const auto row_of = [&](const W& walker) { return walker.vertex - first_number; };
  const auto edges_wanted = [&] {
    std::uint64_t edges = 0;
    for (const W& walker : walkers) edges += sampler.edges().degree(row_of(walker));
    return edges;
  };
  const bool by_rows =
      sampler.prefers_rows(walkers.size()) && sampler.prefers_rows(walkers.size(), edges_wanted());
  if (!by_rows) sort_by_block(sampler.edges().blocks(), first_number, walkers);

  std::vector<std::span<W>> queues;
  const std::size_t queue_length = by_rows ? 1 : kChunk;
  for (std::span<W> rest = walkers; !rest.empty(); rest = rest.subspan(queues.back().size())) {
    queues.push_back(rest.first(std::min(queue_length, rest.size())));
  }
  const auto front_row = [&](std::size_t i) {
    return queues[i].empty() ? kNoRow : row_of(queues[i].front());
  };
  sweep_queues(sampler, by_rows, queues.size(), front_row, [&](auto i, const SamplerBlock& block) {
    const auto end = std::ranges::partition_point(
        queues[i], [&](const W& walker) { return row_of(walker) < block.end_row; });
    visit(block, std::span<W>(queues[i].begin(), end));
    queues[i] = {end, queues[i].end()};
  });
}

/// Collective. Replaces `walkers` by those that are sent to this rank, and returns the votes.
template <class W>
Votes migrate(Communicator& comm, Outbox<W>& outbox, Buffer<W>& walkers, Votes votes = {}) {
  const std::vector<Parcel> parcels = outbox.parcels();
  for (const Parcel& parcel : parcels) votes.sum[0] += parcel.bytes.size() / sizeof(W);
  Inbox<W> arrived{std::move(walkers), {}};
  votes = exchange_into(comm, parcels, arrived, votes);
  walkers = std::move(arrived.records);
  outbox.clear();
  return votes;
}

}  // namespace graphbsp::path
