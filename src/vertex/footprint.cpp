#include "graphbsp/vertex/footprint.hpp"

#include <algorithm>
#include <cmath>

#include "graphbsp/core/parallel.hpp"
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
  const auto ghosts = static_cast<std::uint64_t>(others * -std::expm1(-(share.edges / all)));
  const std::uint64_t plan =
      share.ranks == 1 ? 0 : (share.vertices + 2 * ghosts) * sizeof(VertexNumber);
  return (share.vertices + ghosts) * value_bytes + plan;
}

std::uint64_t pull_bytes(const GraphShare& share, std::uint64_t message_bytes) {
  return slot_bytes(share, message_bytes) + working_bytes(share);
}

std::uint64_t push_bytes(const GraphShare& share, std::uint64_t message_bytes) {
  // A small world's largest frontier has about half of its vertices.
  return share.vertices / 2 * (sizeof(Vertex) + message_bytes) + share.vertices / 4 +
         working_bytes(share);
}

std::uint64_t bucket_bytes(const GraphShare& share) { return share.vertices * 2 * sizeof(Vertex); }

std::uint64_t layout_bytes(const GraphShare& share) {
  return share.edges * (4 + raw(share.graph.weights));
}

std::uint64_t in_edge_bytes(const GraphShare& share) {
  return share.graph.undirected && share.ranks == 1 ? 0 : 4 * (share.edges + share.vertices);
}

std::uint64_t neighbor_bytes(const GraphShare& share) {
  return in_edge_bytes(share) + (share.graph.undirected ? 0 : 4 * share.edges);
}

std::uint64_t grade_bytes(const GraphShare& share) {
  return detail::BestGrades::entries_for(share.graph, share.ranks) * sizeof(std::uint32_t);
}

std::uint64_t result_bytes(const GraphShare& share, std::uint64_t columns) {
  return share.graph.vertices * 8 * (columns + 1);
}

}  // namespace graphbsp
