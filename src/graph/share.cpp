#include "graphbsp/graph/share.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <set>

#include "graphbsp/core/parallel.hpp"

namespace graphbsp {
namespace {

using Counts = std::span<const std::uint64_t>;

std::uint64_t sum(Counts counts) { return std::reduce(counts.begin(), counts.end()); }

/// Degrees are not known yet. A hub shows as a shard with more edges than its vertices would have
/// at the mean degree.
std::uint64_t hub_edges_in(Counts edges, Counts vertices, double mean_degree) {
  std::vector<std::uint64_t> excess(edges.size());
  for (std::size_t shard = 0; shard < edges.size(); ++shard) {
    const auto usual = static_cast<std::uint64_t>(mean_degree * vertices[shard]);
    excess[shard] = edges[shard] - std::min(edges[shard], usual);
  }
  const std::size_t hubs = std::min<std::size_t>(thread_count(), excess.size());
  std::partial_sort(excess.begin(), excess.begin() + hubs, excess.end(), std::greater());
  return sum(std::span(excess).first(hubs));
}

}  // namespace

std::uint64_t name_run_bytes(const GraphShare& share) {
  if (share.name_bytes == 0) return 0;
  const std::uint64_t even =
      (share.name_bytes + share.graph.vertices * sizeof(std::uint64_t)) / share.ranks;
  return even + even / 8;  // a sample sort splits unevenly, and buffers have spare capacity
}

std::vector<std::uint64_t> ShardEdges::ends() const {
  std::vector<std::uint64_t> sums(kShards);
  std::ranges::transform(out, in, sums.begin(), std::plus());
  return sums;
}

std::vector<GraphShare> shares_by_rank(const GraphShare& whole, const ShardTable& shards,
                                       const ShardEdges& edges) {
  const RangeIndex runs = split_shards(shards.load, whole.ranks);
  const double mean_degree =
      static_cast<double>(whole.graph.edges) / std::max<double>(1, whole.graph.vertices);
  std::vector<GraphShare> shares(whole.ranks, whole);
  for (int rank = 0; rank < whole.ranks; ++rank) {
    const auto own = [&](Counts all) {
      return all.subspan(runs.begin(rank), runs.end(rank) - runs.begin(rank));
    };
    GraphShare& share = shares[rank];
    share.vertices = sum(own(shards.vertices));
    share.edges = sum(own(edges.out));
    share.in_edges = sum(own(edges.in));
    share.hub_edges = hub_edges_in(own(edges.out), own(shards.vertices), mean_degree);
    share.hub_in_edges = hub_edges_in(own(edges.in), own(shards.vertices), mean_degree);
  }
  return shares;
}

GraphSizes::GraphSizes(std::span<const GraphShare> shares) : GraphShare(shares.front()) {
  std::set<const GraphShare*> chosen;
  for (const auto size : {&GraphShare::vertices, &GraphShare::edges, &GraphShare::in_edges,
                          &GraphShare::hub_edges, &GraphShare::hub_in_edges}) {
    const GraphShare& most = *std::ranges::max_element(shares, {}, size);
    this->*size = most.*size;
    if (chosen.insert(&most).second) fullest.push_back({most});
  }
}

}  // namespace graphbsp
