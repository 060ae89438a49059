// Which rank owns which vertex.
//
// Blocks of consecutive ids hash into a fixed number of shards, and vertices are numbered by shard,
// then by id. None of that depends on the rank count; each rank just gets a run of shards.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/random.hpp"
#include "graphbsp/core/range_index.hpp"

namespace graphbsp {

inline constexpr std::uint32_t kShards = 1 << 16;

/// Part of the prepared-graph format: changing it would misplace every stored vertex.
constexpr std::uint32_t shard_of(VertexId id, int block_bits) {
  return random_bits(raw(id) >> block_bits) >> 48;
}

/// All that placement needs to know of a graph, at any rank count.
struct ShardTable {
  int block_bits = 0;
  std::vector<std::uint64_t> vertices;  // by shard
  std::vector<std::uint64_t> load;      // by shard: edge ends, the measure of work
};

/// Cuts the shards into a run for each rank, of about equal load.
RangeIndex split_shards(std::span<const std::uint64_t> load, int ranks);

class Placement {
 public:
  Placement(ShardTable shards, int ranks);

  const ShardTable& shards() const { return shards_; }
  int ranks() const { return static_cast<int>(numbers_.size()); }
  std::uint32_t vertex_count() const { return first_in_shard_.back(); }

  int owner(VertexNumber number) const { return static_cast<int>(numbers_.find(raw(number))); }
  /// The rank that has the id, if any has.
  int owner(VertexId id) const { return static_cast<int>(runs_.find(shard(id))); }

  /// Rank r owns the numbers from `numbers().begin(r)` to before `numbers().end(r)`.
  const RangeIndex& numbers() const { return numbers_; }
  /// The same for shards.
  const RangeIndex& runs() const { return runs_; }

  std::uint32_t shard(VertexId id) const { return shard_of(id, shards_.block_bits); }
  /// The number of the shard's first vertex; for kShards, the vertex count.
  std::uint32_t first_in_shard(std::uint32_t shard) const { return first_in_shard_[shard]; }

 private:
  ShardTable shards_;
  RangeIndex runs_;
  RangeIndex numbers_;
  std::vector<std::uint32_t> first_in_shard_;
};

}  // namespace graphbsp
