// Goes through a graph's vertices in rising order of id, in rounds of bounded size. In each round
// every rank is to receive one bucket, a range of ids.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

class IdOrder {
 public:
  /// Collective. A bucket has about `bucket_vertices`, and seldom half as many again.
  IdOrder(const Graph& graph, std::uint64_t bucket_vertices);

  bool done() const { return first_bucket_ >= ends_.size(); }
  /// This rank's vertices of the next round, in no order, by the rank whose bucket they are in.
  void next_round(std::vector<Buffer<Vertex>>& by_rank);

 private:
  const Graph& graph_;
  std::vector<std::uint64_t> ends_;  // by bucket: the first id past it
  std::size_t first_bucket_ = 0;
  Buffer<std::uint32_t> next_slot_;  // by shard of this rank; ids rise within a shard
};

}  // namespace graphbsp
