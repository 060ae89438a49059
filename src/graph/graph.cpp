#include "graphbsp/graph/graph.hpp"

#include <boost/iterator/counting_iterator.hpp>

namespace graphbsp {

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
