#include "jobs/lcc/ranked_neighbors.hpp"

#include <algorithm>

#include "graphbsp/vertex/rows.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kRankedRowGrain = 2048;
constexpr std::size_t kSlabLinks = 4 * kMiB / sizeof(Link);

/// Degrees need only be roughly in order, and a byte each keeps them in the cache: exact up to 127,
/// and then 16 steps for each doubling.
std::uint8_t degree_class(std::uint32_t degree) {
  if (degree < 128) return degree;
  const int shift = static_cast<int>(std::bit_width(degree)) - 5;
  return std::min<std::uint32_t>(64 + 16 * shift + (degree >> shift), UINT8_MAX);
}

/// Room for `count` more links, in a slab that will not move.
Buffer<Link>& slab_with_room(std::vector<Buffer<Link>>& slabs, std::size_t count) {
  if (slabs.empty() || slabs.back().size() + count > slabs.back().capacity()) {
    const std::size_t doubled = slabs.empty() ? 0 : 2 * slabs.back().capacity();
    slabs.emplace_back().reserve(std::max(count, std::min(doubled, kSlabLinks)));
  }
  return slabs.back();
}

}  // namespace

std::uint64_t RankedNeighbors::bytes(const GraphShare& share) {
  const std::uint64_t links = share.graph.undirected ? share.edges / 2 : share.edges;
  return (share.vertices + links) * sizeof(Link) + share.vertices * (8 + sizeof(RankedList)) +
         Ghosts::values_footprint(share, Direction::kBoth, sizeof(std::uint8_t)).fixed_bytes;
}

RankedNeighbors::RankedNeighbors(const Graph& graph)
    : graph_(graph), degrees_(graph), lists_(graph), outbox_(graph.comm()) {
  VertexEngine engine(graph);
  const Neighbors all = engine.neighbors(Direction::kBoth);
  Buffer<std::uint8_t> classes;
  all.ghosts.share(classes,
                   [&](Vertex vertex) { return degree_class(all.rows.degree(raw(vertex))); });

  PerThread<Buffer<std::uint32_t>> higher_slots;
  PerThread<BlockSpace> spaces;
  const auto rank_row = [&](Vertex vertex, std::span<const std::uint32_t> slots,
                            std::span<const std::uint32_t> targets) {
    const std::uint32_t own = all.ghosts.slot(vertex);
    const auto rank_of = [&](std::uint32_t slot) {
      return std::uint64_t{classes[slot]} << 32 | slot;
    };
    const std::uint64_t own_rank = rank_of(own);
    Buffer<std::uint32_t>& higher = higher_slots.mine();
    higher.resize(slots.size());
    std::uint32_t* kept = higher.data();
    std::uint32_t degree = 0;
    std::uint32_t previous = own;
    for (const std::uint32_t slot : slots) {
      degree +=
          static_cast<int>(slot != std::exchange(previous, slot)) & static_cast<int>(slot != own);
      *kept = slot;
      kept += rank_of(slot) > own_rank;
    }
    degrees_[vertex] = degree;

    Buffer<Link>& slab = slab_with_room(storage_.mine(), kept - higher.data() + 1);
    Link* const header = slab.extend(1);
    auto target = targets.begin();
    for (const std::uint32_t* slot = higher.data(); slot < kept;) {
      const VertexNumber neighbor = all.ghosts.number(*slot);
      std::uint32_t edges = 0;
      for (const std::uint32_t same = *slot; slot < kept && *slot == same; ++slot) ++edges;
      std::uint32_t directions = graph.facts().undirected ? 2 : edges;
      if (!graph.facts().undirected && edges > 1) {  // perhaps repeats of one direction
        std::uint32_t outward = 0;
        for (; target != targets.end() && *target <= raw(neighbor); ++target) {
          outward += *target == raw(neighbor);
        }
        directions = outward > 0 && outward < edges ? 2 : 1;
      }
      slab.push_back({neighbor, directions});
    }
    *header = {graph.number(vertex), static_cast<std::uint32_t>(slab.end() - header - 1)};
    lists_[vertex] = RankedList(header);
  };
  for_each_row_range(
      all.rows, kRankedRowGrain, [&](const EdgeBlock& block, std::uint32_t first, auto end) {
        const auto row_at = [first](std::uint32_t i) { return first + i; };
        const auto rank_rows = [&](const EdgeBlock& out, std::size_t begin, std::size_t stop) {
          for (std::uint32_t row = row_at(begin); row < row_at(stop); ++row) {
            rank_row(Vertex{row}, block.neighbors_of(row), out.neighbors_of(row));
          }
        };
        for_each_stretch(graph.out_edges(), end - first, row_at, spaces.mine(), rank_rows);
      });
}

std::span<const RankedList> RankedNeighbors::show(std::span<const Vertex> vertices) {
  Communicator& comm = graph_.comm();
  shown_.clear();
  for (const Vertex vertex : vertices) shown_.push_back(lists_[vertex]);
  if (comm.size() == 1) return shown_;

  parallel_ranges(vertices.size(), kRankedRowGrain, [&](std::size_t begin, std::size_t end) {
    for (const RankedList& list : shown_.span().subspan(begin, end - begin)) {
      std::uint32_t served = 0;  // the owners of lower numbers have the list
      for (const Link& link : list.links()) {
        if (raw(link.vertex) < served) continue;
        const int owner = graph_.placement().owner(link.vertex);
        served = graph_.placement().numbers().end(owner);
        if (owner != comm.rank()) outbox_.to(owner).append(list.with_header());
      }
    }
  });
  exchange_into(comm, outbox_.parcels(), inbox_);
  outbox_.clear();
  for (const Link* header = inbox_.records.begin(); header < inbox_.records.end();) {
    shown_.push_back(RankedList(header));
    header += shown_.back().with_header().size();
  }
  return shown_;
}

}  // namespace graphbsp
