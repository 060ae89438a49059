#include "graphbsp/graph/graph.hpp"

#include <boost/iterator/counting_iterator.hpp>

#include "graphbsp/core/parallel.hpp"

namespace graphbsp {

std::uint64_t StoredInEdges::reading_bytes(const GraphShare& share) {
  return 3 * kShards * sizeof(std::uint64_t) + share.vertices * sizeof(std::uint32_t) +
         kMiB * thread_count();
}

Footprint Graph::footprint(const GraphShare& share) {
  constexpr std::uint64_t kShardBytes = 2 * sizeof(std::uint64_t) + sizeof(std::uint32_t);
  const std::uint64_t ids = share.vertices * (share.wide_ids ? 2 : 1) * sizeof(std::uint32_t);
  return Footprint{.fixed_bytes = kShards * kShardBytes + ids + name_run_bytes(share)} +
         Adjacency::footprint(share.vertices, share.edges, share.graph.weights);
}

std::optional<Vertex> Graph::find(VertexId id) const {
  if (raw(id) < 0 || placement_.owner(id) != comm_->rank()) return std::nullopt;
  const std::uint32_t shard = placement_.shard(id);
  const boost::counting_iterator<std::uint32_t> begin(placement_.first_in_shard(shard) - first_);
  const boost::counting_iterator<std::uint32_t> end(placement_.first_in_shard(shard + 1) - first_);
  const auto slot = std::partition_point(begin, end, [&](std::uint32_t s) { return ids_[s] < id; });
  if (slot == end || ids_[*slot] != id) return std::nullopt;
  return Vertex{*slot};
}

}  // namespace graphbsp
