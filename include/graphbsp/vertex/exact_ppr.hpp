// Personalized PageRank by iteration, for a batch of start distributions at a time.
//
// A source's scores have the same bits on any ranks and threads, and in any batch.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/out_weights.hpp"

namespace graphbsp {

struct StartShare {
  VertexNumber vertex;
  double share;
};

/// Where a walk starts, and goes back to at a restart or a dead end. The shares sum to 1.
using StartDistribution = std::vector<StartShare>;

class ExactPpr {
 public:
  /// Two cache lines a vertex: a wider batch is no faster a source.
  static constexpr std::size_t kMaxBatch = 16;

  /// What a rank needs beside the graph for a batch of this size, and again for each of its edges
  /// if those are in memory.
  static std::uint64_t fixed_bytes(const GraphShare& share, std::size_t batch);
  static std::uint64_t bytes_per_edge(const GraphShare& share);

  /// Edges are followed in proportion to their weights, if the graph has any. `restart` is above 0;
  /// `tolerance` bounds each source's L1 error.
  ExactPpr(const Graph& graph, double restart, double tolerance);

  /// Collective. The largest batch, from 1 to kMaxBatch, that leaves `spare_bytes` on every rank.
  std::size_t batch_size(std::size_t spare_bytes = 0);

  /// Collective, with the same batch of 1 to kMaxBatch on every rank. Returns the iterations.
  std::uint64_t solve(std::span<const StartDistribution> batch);

  /// Of the last batch.
  double score(std::size_t source, Vertex vertex) const {
    return scores_[raw(vertex) * width_ + source];
  }

 private:
  template <std::size_t kWidth>
  std::uint64_t iterate(std::span<const StartDistribution> batch);

  VertexEngine engine_;
  OutWeights out_weights_;
  double restart_;
  double tolerance_;
  std::size_t width_ = 1;
  Buffer<double> scores_;
  Buffer<double> spare_;
};

}  // namespace graphbsp
