#include "jobs/leiden/level.hpp"

#include <cmath>

#include "graphbsp/core/error.hpp"
#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/groups.hpp"
#include "jobs/leiden/contract.hpp"

namespace graphbsp::leiden {
namespace {

/// The power of two that brings the total weight just below 2^52.
double find_units_per_weight(const Graph& graph) {
  if (!graph.facts().weighted()) return 1;
  Aggregate<Sum<double>> weights;
  const auto add_rows = [&](const EdgeBlock& block, std::uint32_t row, std::uint32_t end) {
    for (; row < end; ++row) weights.add(block.total_weight(row));
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, add_rows);
  const double total = weights.take(graph.comm());
  if (total == 0) return 1;
  if (total < 1e-280 || total > 1e280) {
    throw bad_input("the weights sum to {}, outside 1e-280 to 1e280: rescale them", total);
  }
  return std::ldexp(1, 51 - std::ilogb(total));
}

/// No edge is heavier than the volume at its end, and a float holds whole numbers up to 2^24.
WeightWidth width_for(const VertexArray<Units>& volumes, Communicator& comm) {
  const bool heavy =
      std::ranges::any_of(volumes.span(), [](Units units) { return units >> 24 > 0; });
  return comm.any(heavy) ? WeightWidth::kWide : WeightWidth::kNarrow;
}

}  // namespace

Level::Level(const Graph& graph)
    : volumes_(graph), graph_(graph), units_per_weight_(find_units_per_weight(graph)) {
  Aggregate<Sum<Units>> total;
  const auto weigh_rows = [&](const EdgeBlock& block, std::uint32_t row, std::uint32_t end) {
    for (; row < end; ++row) {
      Units volume = 0;
      for_each_edge(block, Vertex{row},
                    [&, own = ghosts().slot(Vertex{row})](auto slot, Units units) {
                      volume += slot == own ? 2 * units : units;
                    });
      total.add(volumes_[Vertex{row}] = volume);
    }
  };
  for_each_row_range(rows(), kVertexGrain, weigh_rows);
  total_volume_ = total.take(graph.comm());
}

Level::Level(const Level& below, std::span<const VertexNumber> into, const Graph& vertices)
    : volumes_(Groups(vertices, into).reduce<Sum<Units>>([&](std::uint32_t slot) {
        return below.volume(Vertex{slot});
      })),
      total_volume_(below.total_volume_),
      contracted_(
          contract(below, into, vertices.placement(), width_for(volumes_, vertices.comm()), room_)),
      graph_(*contracted_) {}

}  // namespace graphbsp::leiden
