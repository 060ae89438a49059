#include "src/io/result/id_order.hpp"

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/sort.hpp"

namespace graphbsp {

IdOrder::IdOrder(const Graph& graph, std::uint64_t bucket_vertices) : graph_(graph) {
  Communicator& comm = graph.comm();
  constexpr std::uint64_t kSamplesPerBucket = 64;
  const std::uint64_t stride = bucket_vertices / kSamplesPerBucket + 1;
  Buffer<std::uint64_t> mine;
  for (std::uint64_t first = 0; first < graph.local_count(); first += stride) {
    const std::uint64_t slot = first + below(random_bits(first, comm.rank()), stride);
    if (slot < graph.local_count()) mine.push_back(raw(graph.ids()[slot]));
  }
  Buffer<std::uint64_t> samples = all_gather<std::uint64_t>(comm, mine).records;
  sort_keys(samples.span());

  const std::uint64_t rounds = graph.facts().vertices / (bucket_vertices * comm.size()) + 1;
  ends_.assign(rounds * comm.size(), UINT64_MAX);
  for (std::size_t bucket = 1; bucket < ends_.size() && !samples.empty(); ++bucket) {
    ends_[bucket - 1] = samples[share_begin(samples.size(), bucket, ends_.size())];
  }

  const Placement& placement = graph.placement();
  for (std::uint32_t shard = placement.runs().begin(comm.rank());
       shard < placement.runs().end(comm.rank()); ++shard) {
    next_slot_.push_back(placement.first_in_shard(shard) - graph.first_number());
  }
}

void IdOrder::next_round(std::vector<Buffer<Vertex>>& by_rank) {
  const Placement& placement = graph_.placement();
  const auto ends = std::span(ends_).subspan(first_bucket_, placement.ranks());
  first_bucket_ += ends.size();
  by_rank.resize(ends.size());
  for (Buffer<Vertex>& vertices : by_rank) vertices.clear();

  const std::uint32_t first_shard = placement.runs().begin(graph_.comm().rank());
  for (std::size_t i = 0; i < next_slot_.size(); ++i) {
    const std::uint32_t end = placement.first_in_shard(first_shard + i + 1) - graph_.first_number();
    auto bucket = ends.begin();
    std::uint32_t slot = next_slot_[i];
    for (; slot < end; ++slot) {
      const auto id = static_cast<std::uint64_t>(graph_.ids()[slot]);
      if (id >= ends.back()) break;
      if (id >= *bucket) bucket = std::upper_bound(bucket, ends.end(), id);
      by_rank[bucket - ends.begin()].push_back(Vertex{slot});
    }
    next_slot_[i] = slot;
  }
}

}  // namespace graphbsp
