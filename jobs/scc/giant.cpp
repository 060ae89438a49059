// A search forwards from the hub, and then one backwards among the vertices that the first reached.
//
// Turning all edges round for the second would cost more than both searches. So vertices first look
// along their own out-edges for one that leads back. Where paths are short, a few such sweeps find
// nearly all, and only the edges of the rest are turned round.
#include "jobs/scc/giant.hpp"

#include <algorithm>
#include <cmath>

#include "graphbsp/vertex/degrees.hpp"
#include "graphbsp/vertex/derived_graph.hpp"
#include "graphbsp/vertex/program.hpp"
#include "graphbsp/vertex/worklist.hpp"
#include "jobs/scc/sweeps.hpp"

namespace graphbsp::scc {
namespace {

/// Where paths are short, about so many sweeps cross the graph.
constexpr int kSweeps = 3;
/// A sweep is not worth its pass over the graph for fewer than this share of the vertices.
constexpr std::uint64_t kSmallShare = 256;
/// A search gives up after this many times sqrt(vertices) supersteps, twice the diameter of a
/// square grid.
constexpr double kStepsPerRoot = 4;

struct Reach {
  using Combine = Max<bool>;

  Bitset& reached;

  bool send(Vertex /*from*/) const { return true; }
  bool wants(Vertex to) const { return !reached.test(raw(to)); }
  bool receive(Vertex to, bool /*message*/) {
    const bool is_new = wants(to);
    reached.set(raw(to));
    return is_new;
  }
};

Bitset without(const Bitset& all, const Bitset& some) {
  Bitset rest(64 * all.words().size());
  std::ranges::transform(all.words(), some.words(), rest.words().begin(),
                         [](std::uint64_t a, std::uint64_t b) { return a & ~b; });
  return rest;
}

/// Adds to `reached` all that the `unsent` ones among its members reach in `graph`. Gives up, and
/// returns false, on a path that is far longer than a road network's: trimming is quicker there.
bool search(Run& run, const Graph& graph, Bitset& reached, const Bitset& unsent) {
  Worklist senders(graph);
  const auto start_from = [&](const Bitset& vertices) {
    vertices.for_each([&](std::uint32_t slot) {
      reached.set(slot);
      if (graph.out_degree(Vertex{slot}) > 0) senders.add(Vertex{slot});
    });
  };
  start_from(unsent);
  VertexEngine engine(graph);
  Reach rule{reached};
  Spread spread(engine, rule);
  State state;
  keep_members_in(state, graph, reached, start_from);
  const double limit = kStepsPerRoot * std::sqrt(graph.facts().vertices);
  bool more = true;
  std::uint64_t steps = 0;
  run.loop(state, [&] {
    more = spread.from(senders);
    return more && ++steps < limit;
  });
  return !more;
}

/// Sweeps while that pays, as it is far cheaper for each edge, and then searches.
bool search_forwards(Run& run, Bitset& reached) {
  const Graph& graph = run.graph();
  Bitset sent(graph.local_count());
  for (int number = 1;; ++number) {
    const std::uint64_t unsent = sweep_forwards(graph, reached, sent);
    if (unsent == 0 || (number >= kSweeps && unsent <= graph.facts().vertices / kSmallShare)) break;
    if (number == 4 * kSweeps) break;
  }
  return search(run, graph, reached, without(reached, sent));
}

/// Adds to `leads_back` those of the `reached` vertices that reach a member.
bool search_backwards(Run& run, const Bitset& reached, Bitset& leads_back) {
  const Graph& graph = run.graph();
  for (int number = 0; number < 2 * kSweeps; ++number) {
    const std::uint64_t open = sweep_backwards(graph, number, reached, leads_back);
    if (open <= graph.facts().vertices / kSmallShare) break;
  }
  Buffer<Vertex> open;
  without(reached, leads_back).for_each([&](std::uint32_t slot) { open.push_back(Vertex{slot}); });
  const SpareRoom room(graph, out_edges_of(graph, open) * sizeof(VertexNumber));
  return search(run, reversed(graph, open, room.residence()), leads_back, leads_back);
}

}  // namespace

Footprint giant_footprint(const GraphShare& share) {
  // Where paths are long, sweeps find little, and nearly all edges are turned round.
  Footprint turned;
  if (!share.graph.undirected && share.graph.has_low_degree()) {
    turned = built_footprint(
        {.rows = static_cast<std::uint32_t>(share.vertices), .expected_edges = share.in_edges},
        share.hub_in_edges);
    turned.optional_bytes = std::exchange(turned.edge_bytes, 0);
  }
  return temporary(turned) + temporary(Spread<Reach>::footprint_from_buckets(share)) +
         VertexArray<VertexId>::footprint(share) + VertexArray<std::uint32_t>::footprint(share);
}

Solution find_giant(Run& run) {
  const Graph& graph = run.graph();
  Bitset reached(graph.local_count());
  Bitset leads_back(graph.local_count());
  if (const VertexNumber hub = find_hub(graph); graph.owns(hub)) {
    reached.set(raw(graph.local(hub)));
    leads_back.set(raw(graph.local(hub)));
  }
  // A search that was given up tells nothing. The second runs all the same, as a checkpoint knows
  // its loop by number.
  const bool forwards = search_forwards(run, reached);
  if (!forwards) reached.clear();
  const bool backwards = graph.facts().undirected || search_backwards(run, reached, leads_back);
  if (!forwards || !backwards) leads_back.clear();
  const Bitset& giant = graph.facts().undirected ? reached : leads_back;

  std::uint64_t smallest = UINT64_MAX;
  giant.for_each([&](auto slot) { lower<std::uint64_t>(smallest, raw(graph.id(Vertex{slot}))); });
  const auto name = static_cast<VertexId>(graph.comm().min(smallest));
  const auto component = [&](Vertex vertex) {
    if (giant.test(raw(vertex))) return name;
    return graph.out_degree(vertex) == 0 ? graph.id(vertex) : kNoId;
  };
  return {map_vertices(graph, component),
          map_vertices(graph, [&](Vertex v) -> std::uint32_t { return reached.test(raw(v)); })};
}

}  // namespace graphbsp::scc
