// Every layout is built the same way: edges travel to the owners of their rows, where their
// sources become slots and an AdjacencyBuilder sorts them.
#include "graphbsp/vertex/engine.hpp"

#include <algorithm>
#include <bit>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/route_arcs.hpp"
#include "graphbsp/partition/sparse_bitset.hpp"
#include "src/vertex/edge_tasks.hpp"

namespace graphbsp {
namespace {

/// 512 KiB of sums, half of a core's own cache.
constexpr int kMaxBandBits = 16;
constexpr int kMinBandBits = 8;
/// Bands are narrowed until a tile has about this many edges at most, and each thread has several.
constexpr std::uint64_t kTileEdges = 1 << 16;
constexpr std::uint64_t kBandsPerThread = 8;

Buffer<std::uint32_t> find_ghosts(const Graph& graph, Direction direction) {
  Communicator& comm = graph.comm();
  if (comm.size() == 1) return {};
  const bool symmetric = graph.facts().undirected;
  const bool needs_targets = symmetric || direction == Direction::kBoth;
  PerThread<SparseBitset> found;
  Outbox<std::uint32_t> sources(comm);
  EdgeTasks tasks(graph);
  parallel_for(tasks.size(), [&](std::size_t task) {
    SparseBitset& targets = found.mine();
    const std::span<Buffer<std::uint32_t>> lists = sources.lists();
    tasks.for_each_edge(task, [&](std::uint32_t source, std::uint32_t target, Weight) {
      if (graph.owns(VertexNumber{target})) return;
      if (needs_targets) targets.insert(target);
      if (symmetric) return;
      Buffer<std::uint32_t>& list = lists[graph.placement().owner(VertexNumber{target})];
      if (list.empty() || list.back() != source) list.push_back(source);
    });
  });
  SparseBitset& all = found[0];
  for (std::size_t thread = 1; thread < found.size(); ++thread) all.merge(found[thread]);
  exchange(comm, sources, [&](int, std::span<const std::uint32_t> numbers) {
    for (const std::uint32_t number : numbers) all.insert(number);
  });

  Buffer<std::uint32_t> numbers(all.number_members());
  all.for_each_word([&](const SparseBitset::Word& word) {
    std::size_t place = word.base;
    all.for_each_member(word, [&](std::uint64_t number) { numbers[place++] = number; });
  });
  return numbers;
}

/// Takes arcs of internal numbers, and gives the builder `place(row's slot, neighbour's slot)`.
/// Without ghosts, neighbours keep their numbers.
template <class A, class Place>
class SlotSink {
 public:
  SlotSink(const Graph& graph, const Ghosts* ghosts, AdjacencyBuilder<A>& builder, Place place)
      : first_(graph.first_number()),
        builder_(builder),
        place_(place),
        numbers_are_slots_(ghosts == nullptr || ghosts->slot_count() == graph.facts().vertices) {
    if (numbers_are_slots_) return;
    for (std::uint32_t slot = 0; slot < ghosts->slot_count(); ++slot) {
      slots_.insert(raw(ghosts->number(slot)));
    }
    slots_.number_members();
  }

  void add(std::span<const A> arcs) {
    Buffer<A>& placed = placed_.mine();
    placed.resize(arcs.size());
    for (std::size_t i = 0; i < arcs.size(); ++i) {
      const auto number = static_cast<std::uint32_t>(ends_of(arcs[i]));
      const Arc ends =
          place_(row_of(arcs[i]) - first_, numbers_are_slots_ ? number : slots_.number_of(number));
      if constexpr (std::is_same_v<A, Arc>) {
        placed[i] = ends;
      } else {
        placed[i] = {arcs[i].low, ends};
      }
    }
    builder_.add(placed);
  }

 private:
  std::uint32_t first_;
  AdjacencyBuilder<A>& builder_;
  Place place_;
  bool numbers_are_slots_;
  SparseBitset slots_;
  PerThread<Buffer<A>> placed_;
};

template <class A, class Place>
Adjacency sort_into_rows(const Graph& graph, const Ghosts* ghosts, Direction direction,
                         const AdjacencyShape& shape, Place place) {
  // An undirected graph's out-edges are its in-edges, and need not travel.
  const bool backward = !graph.facts().undirected;
  const bool forward = !backward || direction == Direction::kBoth;
  AdjacencyBuilder<A> builder(shape);
  {
    SlotSink<A, Place> sink(graph, ghosts, builder, place);
    EdgeTasks tasks(graph);
    const auto produce = [&](std::size_t task, Buffer<A>& arcs) {
      A* out = arcs.extend(tasks.edge_count(task) * (forward && backward ? 2 : 1));
      tasks.for_each_edge(task, [&](std::uint32_t source, std::uint32_t target, Weight weight) {
        if (forward) *out++ = make_arc<A>(source, target, weight);
        if (backward) *out++ = make_arc<A>(target, source, weight);
      });
    };
    route_arcs<A>(graph.comm(), graph.placement(), tasks.size(), sink, produce);
  }
  return builder.finish();
}

template <class Place>
Adjacency lay_out(const Graph& graph, const Ghosts* ghosts, Direction direction, bool weighted,
                  std::uint32_t rows, Place place) {
  const PhaseScope phase(Phase::kPrepare);
  const std::uint64_t copies = direction == Direction::kBoth ? 2 : 1;
  AdjacencyShape shape{.rows = rows,
                       .expected_edges = copies * graph.facts().edges / graph.comm().size(),
                       .weights = weighted ? graph.facts().weights : WeightWidth::kNone,
                       .residence = graph.out_edges().residence()};
  // A program that declared no footprint must not fail for a copy that the disk can hold.
  const std::uint64_t for_values = (ghosts != nullptr ? ghosts->slot_count() : 0) * sizeof(double);
  if (shape.expected_edges * (4 + raw(shape.weights)) + for_values > memory::available()) {
    shape.residence = Residence::kDisk;
  }
  Adjacency edges = weighted ? sort_into_rows<WeightedArc>(graph, ghosts, direction, shape, place)
                             : sort_into_rows<Arc>(graph, ghosts, direction, shape, place);
  graph.comm().barrier();  // waiting for the last rank is part of preparing
  return edges;
}

/// What the graph keeps, beside Ghosts and Tiles.
struct NeighborRows {
  Adjacency rows;
};
struct ReversedRows {
  Adjacency rows;
};

int variant_of(Direction direction, bool weighted) {
  return 2 * raw(direction) + (weighted ? 1 : 0);
}

constexpr auto kInRows = [](std::uint32_t row, std::uint32_t slot) {
  return make_arc<Arc>(row, slot);
};

int band_bits_for(std::uint64_t vertices, std::uint64_t edges, std::uint64_t columns) {
  const std::uint64_t for_threads = thread_count() == 1 ? 1 : kBandsPerThread * thread_count();
  const std::uint64_t wanted = std::max(for_threads, edges / kTileEdges / columns);
  int bits =
      std::clamp(static_cast<int>(std::bit_width(vertices / wanted)), kMinBandBits, kMaxBandBits);
  // Empty tiles must not outnumber the vertices.
  while (bits < kMaxBandBits && columns > 1U << bits) ++bits;
  return bits;
}

/// Of `lay_out`, and of the ghosts before it if it has any.
Footprint layout_footprint(const GraphShare& share, Direction direction, bool with_weights,
                           std::uint64_t rows, bool with_ghosts = true) {
  const bool both = direction == Direction::kBoth && !share.graph.undirected;
  const AdjacencyShape shape{.rows = static_cast<std::uint32_t>(rows),
                             .expected_edges = share.in_edges + (both ? share.edges : 0),
                             .weights = with_weights ? share.graph.weights : WeightWidth::kNone};
  Footprint built = built_footprint(shape, share.hub_in_edges + (both ? share.hub_edges : 0));
  const std::uint64_t arc_bytes =
      shape.weights == WeightWidth::kNone ? sizeof(Arc) : sizeof(WeightedArc);
  std::uint64_t filling =
      tail_bytes(shape) +
      routing_footprint(share.ranks, 2 * share.edges, arc_bytes).temporary_bytes;
  Footprint ghosts;
  if (share.ranks > 1 && with_ghosts) {
    ghosts = Ghosts::footprint(share, direction);
    // Sets of slots, in which a word has up to 64 internal numbers.
    const std::uint64_t slots = share.vertices + Ghosts::expected_count(share, direction);
    const std::uint64_t set_bytes =
        SparseBitset::table_bytes(std::min(slots, share.graph.vertices / 64 + 1)) * 3 / 2;
    filling += set_bytes;
    ghosts.temporary_bytes = set_bytes * thread_count() + ghosts.fixed_bytes / 2;
  }
  built.temporary_bytes = std::max(built.temporary_bytes, filling);
  return ghosts + built;
}

}  // namespace

Footprint VertexEngine::neighbors_footprint(const GraphShare& share, Direction direction,
                                            bool with_weights) {
  if (share.graph.undirected && share.ranks == 1) return {};
  return layout_footprint(share, direction, with_weights, share.vertices);
}

Footprint VertexEngine::tiles_footprint(const GraphShare& share, bool with_weights) {
  const std::uint64_t slots = share.vertices + Ghosts::expected_count(share, Direction::kIn);
  const std::uint64_t columns = (slots >> Tiles::kColumnBits) + 1;
  const int bits = band_bits_for(share.vertices, share.graph.edges / share.ranks, columns);
  return layout_footprint(share, Direction::kIn, with_weights,
                          ((share.vertices >> bits) + 1) * columns);
}

Footprint VertexEngine::either_way_footprint(const GraphShare& share) {
  return share.ranks > 1 ? neighbors_footprint(share, Direction::kIn) : Footprint{};
}

Footprint VertexEngine::reversed_footprint(const GraphShare& share, bool with_weights) {
  if (share.graph.undirected) return {};
  return layout_footprint(share, Direction::kIn, with_weights, share.vertices, false);
}

const Ghosts& VertexEngine::ghosts(Direction direction) {
  return graph_.layouts().get<Ghosts>(raw(direction), [&] {
    const PhaseScope phase(Phase::kPrepare);
    return Ghosts(graph_, find_ghosts(graph_, direction));
  });
}

Neighbors VertexEngine::neighbors(Direction direction, bool with_weights) {
  if (graph_.facts().undirected) direction = Direction::kIn;
  const Ghosts& slots = ghosts(direction);
  if (out_edges_serve()) return {slots, graph_.out_edges()};
  const bool weighted = with_weights && graph_.facts().weighted();
  const auto build = [&] {
    return NeighborRows{
        lay_out(graph_, &slots, direction, weighted, graph_.local_count(), kInRows)};
  };
  return {slots, graph_.layouts().get<NeighborRows>(variant_of(direction, weighted), build).rows};
}

Neighbors VertexEngine::edges_either_way() {
  if (comm().size() > 1) return neighbors(Direction::kIn);
  return {ghosts(Direction::kIn), graph_.out_edges()};
}

const Adjacency& VertexEngine::reversed_edges(bool with_weights) {
  if (graph_.facts().undirected) return graph_.out_edges();
  if (comm().size() == 1) return neighbors(Direction::kIn, with_weights).rows;  // slots are numbers
  const bool weighted = with_weights && graph_.facts().weighted();
  const auto build = [&] {
    return ReversedRows{
        lay_out(graph_, nullptr, Direction::kIn, weighted, graph_.local_count(), kInRows)};
  };
  return graph_.layouts().get<ReversedRows>(variant_of(Direction::kIn, weighted), build).rows;
}

bool VertexEngine::has_in_edges(bool with_weights) const {
  const bool weighted = with_weights && graph_.facts().weighted();
  return out_edges_serve() ||
         graph_.layouts().has<NeighborRows>(variant_of(Direction::kIn, weighted));
}

const Tiles& VertexEngine::tiles(bool with_weights) {
  const bool weighted = with_weights && graph_.facts().weighted();
  return graph_.layouts().get<Tiles>(variant_of(Direction::kIn, weighted), [&] {
    const Ghosts& sources = ghosts(Direction::kIn);
    const std::uint32_t columns = (sources.slot_count() >> Tiles::kColumnBits) + 1;
    const int bits =
        band_bits_for(graph_.local_count(), graph_.facts().edges / comm().size(), columns);
    const std::uint32_t bands = (graph_.local_count() + (std::uint64_t{1} << bits) - 1) >> bits;
    const auto place = [=](std::uint32_t row, std::uint32_t slot) {
      return make_arc<Arc>((row >> bits) * columns + (slot >> Tiles::kColumnBits),
                           slot << 16 | (row & ((1U << bits) - 1)));
    };
    return Tiles{sources, bits, bands, columns,
                 lay_out(graph_, &sources, Direction::kIn, weighted, bands * columns, place)};
  });
}

}  // namespace graphbsp
