#include "graphbsp/vertex/footprint.hpp"

#include "graphbsp/vertex/spread.hpp"

namespace graphbsp {
namespace {

std::uint64_t needed(const Footprint& part) {
  return part.fixed_bytes + part.temporary_bytes + part.reserve_bytes;
}

/// What a Push holds beside the senders' messages, which is about the same under any rule.
std::uint64_t pushing_bytes(const GraphShare& share) {
  struct AnyRule {
    using Combine = LowestSender;
    static bool receive(Vertex /*to*/, VertexNumber /*from*/) { return false; }
  };
  return 2 * needed(detail::Push<AnyRule>::footprint(share, false));
}

}  // namespace

Footprint result_footprint(const GraphShare& share, std::uint64_t columns) {
  return {.output_bytes = result_bytes(share, columns)};
}

std::uint64_t slot_bytes(const GraphShare& share, std::uint64_t value_bytes) {
  return needed(Ghosts::footprint(share, Direction::kIn) +
                Ghosts::values_footprint(share, Direction::kIn, value_bytes));
}

std::uint64_t pull_bytes(const GraphShare& share, std::uint64_t message_bytes) {
  return slot_bytes(share, message_bytes) + detail::Tiles::footprint(share, true).temporary_bytes;
}

std::uint64_t push_bytes(const GraphShare& share, std::uint64_t message_bytes) {
  return needed(Frontier::footprint(share)) + pushing_bytes(share) + share.vertices * message_bytes;
}

std::uint64_t bucket_bytes(const GraphShare& share) {
  return needed(buckets_footprint(share)) + pushing_bytes(share);
}

LayoutBytes tile_bytes(const GraphShare& share) {
  const Footprint tiles = detail::Tiles::footprint(share, true);
  return {tiles.edge_bytes, tiles.sort_bytes};
}

LayoutBytes neighbor_bytes(const GraphShare& share, Direction direction) {
  const Footprint rows = VertexEngine::neighbors_footprint(share, direction);
  return {rows.edge_bytes + (rows.edge_bytes > 0 ? share.vertices * sizeof(std::uint32_t) : 0),
          rows.sort_bytes};
}

std::uint64_t grade_bytes(const GraphShare& share) {
  return detail::BestGrades::bytes(share.graph, share.ranks);
}

std::uint64_t result_bytes(const GraphShare& share, std::uint64_t columns) {
  return share.graph.vertices * 8 * (columns + 1);
}

}  // namespace graphbsp
