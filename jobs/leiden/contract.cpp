#include "jobs/leiden/contract.hpp"

#include "graphbsp/core/sort.hpp"
#include "graphbsp/vertex/derived_graph.hpp"
#include "graphbsp/vertex/spread.hpp"
#include "jobs/leiden/weight_table.hpp"

namespace graphbsp::leiden {
namespace {

/// Where rows can be read in any order, those that become one are listed together. Their edges are
/// then merged before they are sent and sorted.
Buffer<Vertex> order_rows(const Level& level, std::span<const VertexNumber> into) {
  Buffer<Vertex> vertices = select_vertices(level.graph(), [](Vertex) { return true; });
  if (!has_random_access(level.rows())) return vertices;
  Buffer<std::uint64_t> keys(into.size());
  for (std::uint32_t i = 0; i < keys.size(); ++i) keys[i] = std::uint64_t{raw(into[i])} << 32 | i;
  sort_keys(keys);
  std::ranges::transform(keys, vertices.begin(), [](auto key) { return static_cast<Vertex>(key); });
  return vertices;
}

}  // namespace

Footprint contraction_footprint(const GraphShare& share) {
  // Of the lowest level's edges, over half wait to be sorted where there are hubs, and half as many
  // on roads. Several ranks merge fewer beforehand. They can go to scratch, so this need not be a
  // bound.
  const double kept = (share.ranks == 1 ? 0.55 : 0.8) * (share.graph.has_low_degree() ? 0.5 : 1);
  const auto arcs = static_cast<std::uint64_t>(kept * share.edges);
  const WeightWidth weights = share.graph.weighted() ? WeightWidth::kWide : WeightWidth::kNarrow;
  Footprint built = built_footprint({.rows = static_cast<std::uint32_t>(share.vertices),
                                     .expected_edges = arcs,
                                     .weights = weights},
                                    share.hub_edges);
  built.optional_bytes = built.parked_bytes = std::exchange(built.edge_bytes, 0);
  return Ghosts::values_footprint(share, Direction::kIn, sizeof(VertexNumber)) +
         VertexArray<Vertex>::footprint(share) + built;
}

Graph contract(const Level& level, std::span<const VertexNumber> into, Placement placement,
               WeightWidth weights, SpareRoom& room) {
  Communicator& comm = level.graph().comm();
  Buffer<std::uint32_t> into_by_slot;
  level.ghosts().share(into_by_slot, [&](Vertex vertex) { return raw(into[raw(vertex)]); });
  const Buffer<Vertex> vertices = order_rows(level, into);
  const std::uint64_t edges = level.rows().edge_count();
  GraphMaker<WeightedArc> maker(
      comm, std::move(placement),
      {.expected_edges = edges, .weights = weights, .merge_repeats = true});

  ListedRows rows(level.rows(), vertices);
  PerThread<Workspace> spaces;
  const auto produce = [&](std::size_t task, Buffer<WeightedArc>& arcs) {
    auto& [batch, table] = spaces.mine();
    batch.clear();
    rows.run_task(task, [&, &batch = batch](std::size_t i, const EdgeBlock& block) {
      batch.add_row(level, block, vertices[i]);
    });
    batch.look_up(into_by_slot.data());
    const auto source_of = [&](std::size_t row) {
      return into[raw(vertices[rows.begin(task) + row])];
    };
    for (std::size_t first = 0, end = 0; first < batch.row_count(); first = end) {
      const std::uint32_t source = raw(source_of(first));
      while (end < batch.row_count() && raw(source_of(end)) == source) ++end;
      table.sum(batch, first, end, [](std::uint32_t) {});
      table.drain([&](std::uint32_t target, Units units) {
        if (target != source) arcs.push_back(make_arc<WeightedArc>(source, target, units));
      });
    }
  };
  route_arcs<WeightedArc>(comm, maker.placement(), rows.task_count(), maker, produce);
  room = maker.find_room(level.graph());
  return maker.finish(true);
}

}  // namespace graphbsp::leiden
