// Shows each vertex all of its neighbours' values, for programs that no combiner can express.
#pragma once

#include <algorithm>
#include <span>

#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp {

template <class Value>
class Gather {
 public:
  Gather(VertexEngine& engine, Direction direction) : neighbors_(engine.neighbors(direction)) {}

  static Footprint footprint(const GraphShare& share, Direction direction) {
    return VertexEngine::neighbors_footprint(share, direction) +
           Ghosts::values_footprint(share, direction, sizeof(Value)) +
           Footprint{most_gathered(share, direction) * sizeof(Value)};
  }
  /// The most values that calls of `receive` are shown at one time, over all threads.
  static std::uint64_t most_gathered(const GraphShare& share, Direction direction) {
    const bool both = direction == Direction::kBoth && !share.graph.undirected;
    return share.hub_in_edges + (both ? share.hub_edges : 0) + kBatchEdges * thread_count();
  }

  /// Collective. Calls `send(vertex)` for every vertex, and then `receive(vertex, span of values)`
  /// with a value for each edge, in the order of the neighbours' internal numbers. Both run on many
  /// threads.
  template <class Send, class Receive>
  void run(Send&& send, Receive&& receive) {
    neighbors_.ghosts.share(sent_, send);
    for_each_row_range(neighbors_.rows, kRowGrain, [&](const EdgeBlock& block, auto row, auto end) {
      Buffer<Value>& values = gathered_.mine();
      while (row < end) {
        // Reading for many rows in one loop lets the cache misses overlap.
        const std::uint32_t first_edge = block.begin(row);
        std::uint32_t stop = row + 1;
        while (stop < end && block.end(stop) - first_edge <= kBatchEdges) ++stop;
        values.resize(block.begin(stop) - first_edge);
        std::transform(block.neighbors + first_edge, block.neighbors + block.begin(stop),
                       values.data(), [sent = sent_.data()](auto slot) { return sent[slot]; });
        for (; row < stop; ++row) {
          receive(Vertex{row}, std::span<const Value>(values.data() + block.begin(row) - first_edge,
                                                      block.degree(row)));
        }
      }
      // Free a large buffer, or every thread would end up with one the size of the largest hub.
      if (values.capacity() > kKeptValues) values = {};
    });
  }

 private:
  static constexpr std::size_t kRowGrain = 1024;
  static constexpr std::uint32_t kBatchEdges = 2048;
  static constexpr std::size_t kKeptValues = 1 << 16;

  Neighbors neighbors_;
  Buffer<Value> sent_;  // by slot
  PerThread<Buffer<Value>> gathered_;
};

}  // namespace graphbsp
