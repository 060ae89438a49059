#include "graphbsp/vertex/peeling.hpp"

#include <bit>

#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/derived_graph.hpp"
#include "graphbsp/vertex/disjoint_sets.hpp"

namespace graphbsp {
namespace {

/// `remove_chains` costs about as much as a superstep for every so many of a rank's vertices.
constexpr std::uint64_t kVerticesPerStep = 1024;
constexpr std::uint64_t kMinStepsBeforeChains = 32;
/// The memory for `remove_chains`. Without it, a chain is peeled a superstep at a time.
constexpr std::uint64_t kChainVertexBytes = 64;
constexpr std::uint64_t kChainEdgeBytes = 32;

}  // namespace

Footprint Peeling::footprint(const GraphShare& share) {
  return VertexArray<std::uint32_t>::footprint(share) + VertexArray<Vertex>::footprint(share) +
         detail::Push<LoseSupport>::footprint(share, true);
}

Peeling::Peeling(const Graph& graph, VertexArray<std::uint32_t> support)
    : graph_(graph), support_(std::move(support)) {
  for_each_vertex(graph, [&](Vertex vertex) {
    if (support_[vertex] == 0) removed_.add(vertex);
  });
}

bool Peeling::step() {
  if (!spread_.from(removed_)) return false;
  // Trying at powers of two keeps the tries' cost below that of the supersteps between them.
  const std::uint64_t patience = graph_.facts().vertices / graph_.comm().size() / kVerticesPerStep;
  if (++steps_at_level_ >= std::max(patience, kMinStepsBeforeChains) &&
      std::has_single_bit(steps_at_level_)) {
    remove_chains();
  }
  return true;
}

bool Peeling::next_level() {
  if (left_in_run_.empty()) {
    left_ = select_vertices(graph_, [](Vertex) { return true; });
    for (std::size_t first = 0; first < left_.size(); first += kVertexGrain) {
      left_in_run_.push_back(std::min(kVertexGrain, left_.size() - first));
    }
  }
  const std::uint32_t lowest = start_level(rule_.level + 1);
  if (vertices_left_ == 0) return false;
  if (lowest > rule_.level) start_level(lowest);
  return true;
}

/// Returns the lowest support of the vertices that earlier levels have left.
std::uint32_t Peeling::start_level(std::uint32_t level) {
  Aggregate<Min<std::uint32_t>> lowest;
  parallel_for(left_in_run_.size(), [&](std::size_t run) {
    Vertex* const list = left_.data() + run * kVertexGrain;
    std::uint32_t kept = 0;
    std::uint32_t least = UINT32_MAX;
    for (const Vertex vertex : std::span(list, left_in_run_[run])) {
      const std::uint32_t support = support_[vertex];
      list[kept] = vertex;
      kept += support >= level;
      least = std::min(least, support >= level ? support : UINT32_MAX);
      if (support == level) removed_.add(vertex);
    }
    left_in_run_[run] = kept;
    lowest.add(least);
  });
  rule_.level = level;
  steps_at_level_ = 0;
  std::uint64_t left = 0;
  for (const std::uint32_t count : left_in_run_) left += count;
  vertices_left_ = graph_.comm().sum(left);
  return lowest.take(graph_.comm());
}

/// A chain that winds through the ranks would take a superstep for each vertex. But its vertices
/// are fragile: one lost edge removes each. So a connected set of fragile vertices goes as a whole
/// once it touches a removed one, and union-find finds those sets in a few exchanges.
void Peeling::remove_chains() {
  const auto is_fragile = [&](Vertex vertex) { return support_[vertex] == rule_.level + 1; };
  const std::uint64_t edges = std::min<std::uint64_t>(graph_.out_edges().edge_count(),
                                                      (rule_.level + 2UL) * graph_.local_count());
  const std::uint64_t wanted = graph_.local_count() * kChainVertexBytes + edges * kChainEdgeBytes;
  const auto room = memory::Grant::whole(wanted);
  if (graph_.comm().any(room.bytes() < wanted)) return;

  constexpr VertexId kDoomed{0};
  constexpr VertexId kSafe{1};
  VertexArray<VertexId> fate(graph_, kSafe);
  Buffer<Vertex> waiting;
  removed_.take(waiting, Order::kAny);
  for (const Vertex vertex : waiting) fate[vertex] = kDoomed;

  struct FragileTargets {
    void add(std::span<const Arc> arcs) {
      for (const Arc arc : arcs) {
        if (support[graph.local(VertexNumber{row_of(arc)})] == fragile) kept.mine().push_back(arc);
      }
    }
    const Graph& graph;
    const VertexArray<std::uint32_t>& support;
    std::uint32_t fragile;
    PerThread<Buffer<Arc>> kept{};
  } links{graph_, support_, rule_.level + 1};
  const Buffer<Vertex> sources =
      select_vertices(graph_, [&](Vertex v) { return is_fragile(v) || fate[v] == kDoomed; });
  route_rows<Arc>(graph_.comm(), graph_.placement(), graph_.out_edges(), sources, links,
                  TurnRound{graph_});

  GlobalSets sets(graph_);
  links.kept.for_each([&](Buffer<Arc>& arcs) {
    for (const Arc arc : std::exchange(arcs, {})) {
      sets.join(VertexNumber{row_of(arc)}, static_cast<VertexNumber>(arc));
    }
  });
  while (sets.step()) {
  }
  sets.lower_to_minimum(fate);
  for (const Vertex vertex : sources) {
    if (fate[vertex] != kDoomed) continue;
    support_[vertex] = rule_.level;
    removed_.add(vertex);
  }
}

void Peeling::keep_in(State& state) {
  removed_.keep_in(state.per_vertex(support_).replicated(rule_.level, vertices_left_));
}

}  // namespace graphbsp
