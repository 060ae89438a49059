#include "jobs/scc/round.hpp"

#include <bit>
#include <memory>

#include "graphbsp/vertex/derived_graph.hpp"
#include "graphbsp/vertex/groups.hpp"
#include "graphbsp/vertex/peeling.hpp"

namespace graphbsp::scc {
namespace {

/// Trimming that needs more supersteps is following long paths, which elimination removes faster.
/// Trimming resumes after the elimination.
constexpr std::uint64_t kFirstTrimSteps = 64;

/// An edge on its way to its target's owner, who alone can tell whether it stays inside a part.
struct Candidate {
  std::uint32_t target;  // its number in the whole graph
  std::uint32_t source;  // its number among the open vertices
  std::uint32_t part;    // the source's
};
std::uint32_t row_of(const Candidate& edge) { return edge.target; }

/// The open vertices, with the edges inside their parts turned round. No loops or repeats remain.
class InsideEdges {
 public:
  InsideEdges(const Graph& graph, const Solution& solution, std::span<const Vertex> open,
              Residence residence)
      : graph_(graph),
        solution_(solution),
        maker_(graph.comm(), vertex_subset(graph, open.size()).placement(),
               {.expected_edges = out_edges_of(graph, open),
                .residence = residence,
                .merge_repeats = true}),
        open_(graph.local_count()),
        open_before_(open_.words().size()) {
    for (const Vertex vertex : open) open_.set(raw(vertex));
    std::uint32_t number = maker_.placement().numbers().begin(graph.comm().rank());
    for (std::size_t word = 0; word < open_before_.size(); ++word) {
      open_before_[word] = std::exchange(number, number + std::popcount(open_.words()[word]));
    }
    const auto emit = [&](Vertex source, const EdgeBlock& block, Buffer<Candidate>& edges) {
      for (const std::uint32_t target : block.neighbors_of(raw(source))) {
        if (target == raw(graph.number(source))) continue;
        edges.push_back({target, open_number(source), solution.part[source]});
      }
    };
    route_rows<Candidate>(graph.comm(), graph.placement(), graph.out_edges(), open, *this, emit);
  }

  void add(std::span<const Candidate> edges) {
    Buffer<Arc>& arcs = arcs_.mine();
    arcs.clear();
    for (const Candidate& edge : edges) {
      const Vertex target = graph_.local(VertexNumber{edge.target});
      if (!open_.test(raw(target)) || solution_.part[target] != edge.part) continue;
      arcs.push_back(make_arc<Arc>(open_number(target), edge.source));
    }
    maker_.add(arcs);
  }

  Graph finish() { return maker_.finish(); }

 private:
  std::uint32_t open_number(Vertex vertex) const {
    const std::uint64_t lower_bits = (std::uint64_t{1} << raw(vertex) % 64) - 1;
    return open_before_[raw(vertex) / 64] +
           std::popcount(open_.words()[raw(vertex) / 64] & lower_bits);
  }

  const Graph& graph_;
  const Solution& solution_;
  GraphMaker<Arc> maker_;
  Bitset open_;
  Buffer<std::uint32_t> open_before_;  // by word of open_, counting those of lower ranks
  PerThread<Buffer<Arc>> arcs_;
};

struct KeepLowest {
  using Combine = Min<std::uint64_t>;

  VertexArray<std::uint64_t>& lowest;

  std::uint64_t send(Vertex from) const { return lowest[from]; }
  bool wants(Vertex to, std::uint64_t priority) const { return priority < lowest[to]; }
  bool receive(Vertex to, std::uint64_t priority) { return lower(lowest[to], priority); }
};

/// Priorities set out in groups that double in size, lowest first. So most vertices take their
/// final value at once, and most later priorities get nowhere.
struct PrioritySearch {
  struct Magnitude {
    const VertexArray<std::uint64_t>& lowest;
    std::uint64_t operator()(Vertex vertex) const { return std::bit_width(lowest[vertex]); }
  };

  PrioritySearch(const Graph& graph, VertexArray<std::uint64_t>& lowest)
      : engine(graph), rule{lowest}, senders(graph, {lowest}) {}

  VertexEngine engine;
  KeepLowest rule;
  Buckets<Magnitude> senders;
  Spread<KeepLowest> spread{engine, rule};
};

}  // namespace

// No plan can know how much the giant leaves open. With under two directed edges a vertex it is
// usually most, and otherwise little. Either way the arrays of all vertices must fit. The edges
// need no promise, as they can go to scratch.
Footprint Round::footprint(const GraphShare& share) {
  const Footprint numbers = VertexArray<std::uint32_t>::footprint(share);
  const Footprint priorities = VertexArray<Priority>::footprint(share);
  const Footprint graph = built_footprint(
      {.rows = static_cast<std::uint32_t>(share.vertices), .expected_edges = share.edges},
      share.hub_edges + share.hub_in_edges);
  const Footprint all_open = numbers + graph + graph + VertexArray<bool>::footprint(share) +
                             priorities + priorities +
                             temporary(Spread<KeepLowest>::footprint_from_buckets(share)) +
                             temporary(numbers + priorities + priorities);
  const bool likely = !share.graph.undirected && share.graph.edges < 2 * share.graph.vertices;
  Footprint total = likely ? temporary(all_open) : in_reserve(all_open);
  total.optional_bytes = std::exchange(total.edge_bytes, 0);
  if (likely) total.optional_bytes += Elimination::footprint(share).optional_bytes;
  total.reserve_edge_bytes = 0;
  total.parked_bytes += all_open.edge_bytes;
  return total;
}

Round::Round(const Graph& graph, Solution& solution, std::uint32_t number)
    : graph_(graph),
      solution_(solution),
      number_(number),
      open_(select_vertices(graph, [&](Vertex vertex) { return solution.is_open(vertex); })),
      room_(graph, 2 * out_edges_of(graph, open_) * sizeof(VertexNumber)),
      backward_(InsideEdges(graph, solution, open_, room_.residence()).finish()),
      forward_(reversed(backward_, select_vertices(backward_, [](Vertex) { return true; }),
                        room_.residence())),
      removed_(forward_, false) {}

bool Round::step() {
  if (!stage_) stage_ = make_stage(stages_done_);
  if (stage_()) return true;
  stage_ = nullptr;
  if (++stages_done_ < kStages) return true;
  finish();
  return false;
}

Round::Stage Round::make_stage(int stage) {
  switch (stage) {
    case kTrimSources:
      return trim(forward_, backward_, kFirstTrimSteps);
    case kTrimSinks:
      return trim(backward_, forward_, kFirstTrimSteps);
    case kEliminate:
      return [this] { return elimination_.step(); };
    case kTrimLastSources:
      return trim(forward_, backward_, trimming_left_ ? UINT64_MAX : 0);
    case kTrimLastSinks:
      return trim(backward_, forward_, trimming_left_ ? UINT64_MAX : 0);
    case kFindAncestors:
      return spread_priorities(forward_, lowest_ancestor_);
    default:
      return spread_priorities(backward_, lowest_descendant_);
  }
}

Round::Stage Round::trim(const Graph& along, const Graph& against, std::uint64_t most_steps) {
  if (most_steps == 0) return [] { return false; };
  const auto peeling = std::make_shared<Peeling>(
      along, map_vertices(along, [&](Vertex vertex) { return against.out_degree(vertex); }));
  return [this, peeling, steps_left = most_steps]() mutable {
    const bool more = peeling->step();
    if (more && --steps_left > 0) return true;
    trimming_left_ |= more;
    for_each_vertex(forward_, [&](Vertex v) { removed_[v] |= peeling->support()[v] == 0; });
    return false;
  };
}

Round::Stage Round::spread_priorities(const Graph& along, VertexArray<Priority>& lowest) {
  // A removed vertex holds 0, which no priority beats, and never sends it.
  lowest = map_vertices(along, [&](Vertex vertex) -> Priority {
    const std::uint32_t number = raw(along.number(vertex));
    return removed_[vertex] ? 0 : (random_bits(number, number_) | 1) << 32 | number;
  });
  const auto search = std::make_shared<PrioritySearch>(along, lowest);
  for_each_vertex(along, [&](Vertex vertex) {
    if (!removed_[vertex]) search->senders.add(vertex);
  });
  search->senders.advance();
  return [search] { return search->spread.from(search->senders); };
}

void Round::finish() {
  auto pivots = map_vertices(forward_, [&](Vertex vertex) -> Pivots {
    if (removed_[vertex]) return {forward_.number(vertex), forward_.number(vertex)};
    return {static_cast<VertexNumber>(lowest_ancestor_[vertex]),
            static_cast<VertexNumber>(lowest_descendant_[vertex])};
  });
  lowest_ancestor_ = {};
  lowest_descendant_ = {};
  elimination_.restore(pivots);

  const auto leaders = map_vertices(forward_, [&](Vertex vertex) {
    return pivots[vertex].name_component() ? pivots[vertex].ancestor : forward_.number(vertex);
  });
  const Buffer<VertexId> smallest =
      Groups(forward_, leaders.span()).least([&](std::size_t i) { return graph_.id(open_[i]); });
  for_each_vertex(forward_, [&](Vertex vertex) {
    const Vertex original = open_[raw(vertex)];
    if (pivots[vertex].name_component()) solution_.component[original] = smallest[raw(vertex)];
    // Two parts whose hashes collide only stay together for another round.
    solution_.part[original] =
        random_bits(number_, raw(pivots[vertex].ancestor), raw(pivots[vertex].descendant));
  });
}

}  // namespace graphbsp::scc
