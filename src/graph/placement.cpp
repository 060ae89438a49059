#include "graphbsp/graph/placement.hpp"

#include <numeric>
#include <utility>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"

namespace graphbsp {

RangeIndex split_shards(std::span<const std::uint64_t> load, int ranks) {
  const std::uint64_t total = std::reduce(load.begin(), load.end());
  std::vector<std::uint32_t> bounds{0};
  std::uint32_t shard = 0;
  std::uint64_t before = 0;
  for (int rank = 1; rank < ranks; ++rank) {
    // A shard goes to the rank in whose even share its middle lies.
    const std::uint64_t goal = share_begin(total, rank, ranks);
    while (shard < kShards && before + load[shard] / 2 < goal) before += load[shard++];
    bounds.push_back(shard);
  }
  bounds.push_back(kShards);
  return RangeIndex(std::move(bounds));
}

Placement::Placement(ShardTable shards, int ranks)
    : shards_(std::move(shards)), runs_(split_shards(shards_.load, ranks)) {
  const std::uint64_t total = std::reduce(shards_.vertices.begin(), shards_.vertices.end());
  if (total > kMaxVertices) {
    throw bad_input("the graph has {} vertices; the limit is {}", total, kMaxVertices);
  }
  first_in_shard_.assign(kShards + 1, 0);
  std::inclusive_scan(shards_.vertices.begin(), shards_.vertices.end(),
                      first_in_shard_.begin() + 1);
  std::vector<std::uint32_t> bounds{0};
  for (int rank = 0; rank < ranks; ++rank) bounds.push_back(first_in_shard_[runs_.end(rank)]);
  numbers_ = RangeIndex(std::move(bounds));
}

}  // namespace graphbsp
