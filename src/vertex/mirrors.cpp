#include "graphbsp/vertex/mirrors.hpp"

#include <utility>

#include "graphbsp/core/error.hpp"
#include "graphbsp/vertex/engine.hpp"

namespace graphbsp {

Footprint Mirrors::footprint(const GraphShare& share) {
  if (Ghosts::covers_graph(share.graph, share.ranks)) return {};
  // A rank's vertices have about as many ghosts elsewhere as it has of others'.
  const std::uint64_t ghosts = Ghosts::expected_count(share, Direction::kIn);
  const std::uint64_t copies = std::min(ghosts, share.vertices * (share.ranks - 1));
  return {.fixed_bytes = share.vertices * sizeof(std::uint32_t) + copies * sizeof(Copy),
          .temporary_bytes = ghosts * 2 * sizeof(std::uint32_t)};
}

Mirrors::Mirrors(const Graph& graph, const Ghosts& ghosts)
    : graph_(graph), on_all_ranks_(ghosts.covers_graph()) {
  if (on_all_ranks_) return;
  first_ = {graph, kEnd};
  struct Request {
    VertexNumber number;
    std::uint32_t slot;
  };
  Outbox<Request> requests(graph.comm());
  const std::span<Buffer<Request>> lists = requests.lists();
  for (std::uint32_t slot = 0; slot < ghosts.slot_count(); ++slot) {
    const VertexNumber number = ghosts.number(slot);
    if (!graph.owns(number)) lists[graph.placement().owner(number)].push_back({number, slot});
  }
  exchange(graph.comm(), requests, [&](int rank, std::span<const Request> arrived) {
    for (const auto [number, slot] : arrived) add(graph.local(number), rank, slot);
  });
}

void Mirrors::add(Vertex vertex, int rank, std::uint32_t slot) {
  if (copies_.size() == kEnd) throw failure("a rank's vertices have too many ghosts: add ranks");
  copies_.push_back({rank, slot, std::exchange(first_[vertex], copies_.size())});
}

}  // namespace graphbsp
