#include "jobs/scc/elimination.hpp"

#include <algorithm>
#include <atomic>

#include "graphbsp/vertex/groups.hpp"

namespace graphbsp::scc {
namespace {

/// The most new edges for which a vertex is bypassed.
constexpr std::uint64_t kMaxShortcuts = 16;

/// Calls `take(arc)` for each arc that arrives.
template <class Take>
struct EachArc {
  void add(std::span<const Arc> arcs) { std::ranges::for_each(arcs, take); }
  Take take;
};

/// Passes on the arcs whose rows have not been removed.
struct LiveRows {
  void add(std::span<const Arc> arcs) {
    Buffer<Arc>& kept = spaces.mine();
    kept.clear();
    for (const Arc arc : arcs) {
      if (!removed[graph.local(VertexNumber{row_of(arc)})]) kept.push_back(arc);
    }
    maker.add(kept);
  }

  const Graph& graph;
  const VertexArray<bool>& removed;
  GraphMaker<Arc>& maker;
  PerThread<Buffer<Arc>> spaces{};
};

Pivots from_neighbors(std::span<const Pivots> sources, std::span<const Pivots> targets,
                      VertexNumber self) {
  Pivots found{self, self};
  for (const Pivots& source : sources) {
    if (!std::ranges::contains(targets, source)) continue;
    if (source.name_component()) return source;
    found = source;  // the vertex lies between two of a part, and is in that part too
  }
  return found;
}

}  // namespace

Footprint Elimination::footprint(const GraphShare& share) {
  return {.optional_bytes =
              share.vertices * sizeof(Bypassed) + 2 * share.edges * sizeof(VertexNumber)};
}

bool Elimination::step() {
  std::uint64_t left = 0;
  const Buffer<Vertex> candidates = select_vertices(forward_, [&](Vertex vertex) {
    if (removed_[vertex]) return false;
    ++left;
    return std::max<std::uint64_t>(1, forward_.out_degree(vertex)) *
               std::max<std::uint64_t>(1, backward_.out_degree(vertex)) <=
           kMaxShortcuts;
  });
  const Votes all = forward_.comm().vote({.sum = {candidates.size(), left}});
  if (2 * all.sum[0] <= all.sum[1]) return false;

  const Buffer<Vertex> chosen = choose_apart(candidates);
  const std::uint64_t edges = out_edges_of(forward_, chosen) + out_edges_of(backward_, chosen);
  const std::uint64_t bytes = chosen.size() * sizeof(Bypassed) + edges * sizeof(VertexNumber);
  Level level{memory::Grant::whole(bytes), {}, {}};
  if (forward_.comm().any(level.room.bytes() < bytes)) return false;
  level.neighbors.resize(edges);
  record(chosen, level);
  for (const Vertex vertex : chosen) removed_[vertex] = true;
  bypass(level);
  levels_.push_back(std::move(level));
  return true;
}

/// An independent set, as in Luby's algorithm: the candidates whose random priority is lower than
/// that of every neighbouring candidate.
Buffer<Vertex> Elimination::choose_apart(std::span<const Vertex> candidates) const {
  const auto lot = [level = levels_.size()](std::uint32_t number) {
    return random_bits(number, level) << 32 | number;
  };
  VertexArray<bool> beaten(forward_, false);
  const auto mark = [&](Arc arc) {
    std::atomic_ref(beaten[forward_.local(VertexNumber{row_of(arc)})])
        .store(true, std::memory_order_relaxed);
  };
  EachArc<decltype(mark)> sink{mark};
  const auto tell_losers = [&](Vertex vertex, const EdgeBlock& block, Buffer<Arc>& arcs) {
    const std::uint32_t self = raw(forward_.number(vertex));
    for (const std::uint32_t other : block.neighbors_of(raw(vertex))) {
      if (lot(self) < lot(other)) arcs.push_back(make_arc<Arc>(other, self));
    }
  };
  for (const Graph* graph : {&forward_, &backward_}) {
    route_rows<Arc>(graph->comm(), graph->placement(), graph->out_edges(), candidates, sink,
                    tell_losers);
  }
  Buffer<Vertex> chosen;
  for (const Vertex vertex : candidates) {
    if (!beaten[vertex]) chosen.push_back(vertex);
  }
  return chosen;
}

void Elimination::record(std::span<const Vertex> chosen, Level& level) const {
  Buffer<std::uint64_t> next(chosen.size());
  level.vertices.resize(chosen.size());
  for (std::size_t i = 0, edges = 0; i < chosen.size(); ++i) {
    level.vertices[i] = {chosen[i], static_cast<std::uint16_t>(backward_.out_degree(chosen[i])),
                         static_cast<std::uint16_t>(forward_.out_degree(chosen[i]))};
    next[i] =
        std::exchange(edges, edges + level.vertices[i].in_degree + level.vertices[i].out_degree);
  }
  for (const Graph* graph : {&backward_, &forward_}) {
    ListedRows(graph->out_edges(), chosen).for_each([&](std::size_t i, const EdgeBlock& block) {
      for (const std::uint32_t other : block.neighbors_of(raw(chosen[i]))) {
        level.neighbors[next[i]++] = VertexNumber{other};
      }
    });
  }
}

/// The shortcuts and the edges that stay make the new backward graph, which is then turned round.
void Elimination::bypass(const Level& level) {
  Communicator& comm = forward_.comm();
  const Buffer<Vertex> left = select_vertices(forward_, [&](Vertex v) { return !removed_[v]; });
  backward_.replace_edges(backward_.facts(), {});
  GraphMaker<Arc> by_target(comm, forward_.placement(),
                            {.expected_edges = forward_.out_edges().edge_count(),
                             .residence = residence_,
                             .merge_repeats = true});
  // Where each task's vertices have their neighbours.
  constexpr std::size_t kTaskVertices = kTaskArcs / kMaxShortcuts;
  std::vector<const VertexNumber*> starts;
  const VertexNumber* neighbor = level.neighbors.data();
  for (std::size_t i = 0; i < level.vertices.size(); ++i) {
    if (i % kTaskVertices == 0) starts.push_back(neighbor);
    neighbor += level.vertices[i].in_degree + level.vertices[i].out_degree;
  }
  const auto add_shortcuts = [&](std::size_t task, Buffer<Arc>& arcs) {
    const std::span<const Bypassed> rest = level.vertices.span().subspan(task * kTaskVertices);
    const VertexNumber* sources = starts[task];
    for (const Bypassed& bypassed : rest.first(std::min(rest.size(), kTaskVertices))) {
      const std::span targets(sources + bypassed.in_degree, bypassed.out_degree);
      for (const VertexNumber source : std::span(sources, bypassed.in_degree)) {
        for (const VertexNumber target : targets) {
          if (source != target) arcs.push_back(make_arc<Arc>(raw(target), raw(source)));
        }
      }
      sources = targets.data() + targets.size();
    }
  };
  LiveRows sink{forward_, removed_, by_target};
  route_arcs<Arc>(comm, forward_.placement(), starts.size(), sink, add_shortcuts);
  route_rows<Arc>(comm, forward_.placement(), forward_.out_edges(), left, sink,
                  TurnRound{forward_});
  forward_.replace_edges(forward_.facts(), {});
  backward_ = by_target.finish();
  forward_ = reversed(backward_, left, residence_);
}

void Elimination::restore(VertexArray<Pivots>& pivots) const {
  for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) {
    const Buffer<Pivots> around = Groups(forward_, level->neighbors).look_up(pivots);
    const Pivots* sources = around.data();
    for (const auto [vertex, in_degree, out_degree] : level->vertices) {
      pivots[vertex] = from_neighbors({sources, in_degree}, {sources + in_degree, out_degree},
                                      forward_.number(vertex));
      sources += in_degree + out_degree;
    }
  }
}

}  // namespace graphbsp::scc
