#include "graphbsp/vertex/footprint.hpp"

#include <algorithm>
#include <cmath>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/partition/adjacency_builder.hpp"
#include "graphbsp/vertex/best_grades.hpp"

namespace graphbsp {
namespace {

/// Batches and blocks of edges, which small graphs do not fill.
std::uint64_t working_bytes(const GraphShare& share) {
  return std::min<std::uint64_t>(2 * kMiB, 16 * share.edges) * (thread_count() + 1);
}

}  // namespace

std::uint64_t slot_bytes(const GraphShare& share, std::uint64_t value_bytes) {
  const double all = std::max<double>(1, share.graph.vertices);
  const double others = std::max(0.0, all - share.vertices);
  const double far_edges = share.graph.far_per_mille / 1000.0 * share.edges;
  const auto ghosts = static_cast<std::uint64_t>(others * -std::expm1(-far_edges / all));
  const std::uint64_t plan =
      share.ranks == 1 ? 0 : (std::min(share.vertices, ghosts) + 2 * ghosts) * sizeof(VertexNumber);
  return (share.vertices + ghosts) * value_bytes + plan;
}

std::uint64_t pull_bytes(const GraphShare& share, std::uint64_t message_bytes) {
  return slot_bytes(share, message_bytes) + working_bytes(share);
}

std::uint64_t push_bytes(const GraphShare& share, std::uint64_t message_bytes) {
  return share.vertices * (sizeof(Vertex) + message_bytes) + share.vertices / 4 +
         working_bytes(share);
}

std::uint64_t bucket_bytes(const GraphShare& share) {
  // A vertex waits in about two buckets at the fullest time.
  return push_bytes(share, 0) + share.vertices * 2 * sizeof(Vertex);
}

LayoutBytes tile_bytes(const GraphShare& share) {
  return {share.edges * (4 + raw(share.graph.weights)),
          share.edges * (share.graph.weighted() ? sizeof(WeightedArc) : sizeof(Arc))};
}

LayoutBytes neighbor_bytes(const GraphShare& share, Direction direction) {
  if (share.graph.undirected && share.ranks == 1) return {};
  const bool twice = direction == Direction::kBoth && !share.graph.undirected;
  const std::uint64_t edges = twice ? 2 * share.edges : share.edges;
  return {4 * (edges + share.vertices), edges * sizeof(Arc)};
}

std::uint64_t grade_bytes(const GraphShare& share) {
  return detail::BestGrades::entries_for(share.graph, share.ranks) * sizeof(std::uint32_t);
}

std::uint64_t result_bytes(const GraphShare& share, std::uint64_t columns) {
  return share.graph.vertices * 8 * (columns + 1);
}

}  // namespace graphbsp
