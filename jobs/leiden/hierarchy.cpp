#include "jobs/leiden/hierarchy.hpp"

#include <cmath>

#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/derived_graph.hpp"
#include "graphbsp/vertex/groups.hpp"
#include "jobs/leiden/contract.hpp"
#include "jobs/leiden/moves.hpp"
#include "jobs/leiden/weight_table.hpp"

namespace graphbsp::leiden {
namespace {

/// A level's moves end with the sweep that gains less modularity than this.
constexpr double kLeastGain = 1e-3;
constexpr std::uint32_t kMaxSweeps = 32;
constexpr std::uint32_t kDefaultIterations = 4;
/// On a graph of more edges than this, an iteration is costly. By default it then goes on only if
/// its first sweep gains kPromisingGain, since that sweep predicts the gain of the whole iteration.
constexpr std::uint64_t kCheapEdges = 1 << 20;
constexpr double kPromisingGain = 2e-4;

VertexArray<VertexNumber> own_numbers(const Graph& graph) {
  return map_vertices(graph, [&](Vertex vertex) { return graph.number(vertex); });
}

/// The vertices of the next level, and the number there of each vertex's part.
std::pair<Graph, Buffer<VertexNumber>> number_parts(const Graph& graph,
                                                    const VertexArray<VertexNumber>& parts) {
  const Buffer<Vertex> names =
      select_vertices(graph, [&](Vertex vertex) { return parts[vertex] == graph.number(vertex); });
  Graph above = vertex_subset(graph, names.size());
  VertexArray<VertexNumber> numbers(graph);
  std::uint32_t next = above.first_number();
  for (const Vertex name : names) numbers[name] = VertexNumber{next++};
  return {std::move(above), Groups(graph, parts.span()).look_up(numbers)};
}

/// For each group, the value that all its items have.
template <class ValueOf>
VertexArray<VertexNumber> lift(const Groups& groups, ValueOf&& value_of) {
  return groups.reduce<LeastName<VertexNumber>>(value_of);
}

}  // namespace

Footprint Hierarchy::footprint(const GraphShare& share) {
  const Footprint numbers = VertexArray<VertexNumber>::footprint(share);
  const Footprint base = VertexEngine::neighbors_footprint(share, Direction::kOut, true) +
                         Mirrors::footprint(share) + VertexArray<Units>::footprint(share);
  const Footprint workspace = Workspace::footprint(share);
  const Footprint partition = Partition::footprint(share);
  // A hub is seldom still alone when its turn to be refined comes, and then needs no workspace.
  Footprint refining = partition + partition + numbers + numbers;
  refining.reserve_bytes =
      std::min(workspace.fixed_bytes, partition.fixed_bytes + 2 * numbers.fixed_bytes);
  const Footprint climbing =
      numbers + numbers + numbers + numbers + numbers + contraction_footprint(share);
  // While a level is made, it and the one below hold some copies of a table of shards.
  const Footprint placements{.reserve_bytes =
                                 4 * kShards * (2 * sizeof(std::uint64_t) + sizeof(std::uint32_t))};
  return placements + base + numbers + VertexArray<bool>::footprint(share) + temporary(refining) +
         temporary(workspace + temporary(partition) + temporary(climbing));
}

Hierarchy::Hierarchy(const Graph& graph, const Settings& settings, std::uint64_t seed)
    : settings_(settings),
      seed_(seed),
      base_(graph),
      top_(own_numbers(graph)),
      communities_(std::make_unique<Partition>(base_)),
      active_(graph, true) {}

std::uint64_t Hierarchy::key(const Position& at) const {
  return random_bits(seed_, at.iteration, at.height, at.sweep);
}

double Hierarchy::fraction_done() const {
  return (at_.iteration + 1 - std::pow(0.6, at_.height)) /
         settings_.iterations.value_or(kDefaultIterations);
}

void Hierarchy::begin_level(std::span<const VertexNumber> communities) {
  communities_ = std::make_unique<Partition>(level(), communities);
  active_ = {level().graph(), true};
}

bool Hierarchy::step() {
  if (base_.total_volume() == 0) return false;
  if (at_.settled == 0) {
    count_sweep(move_vertices(level(), settings_.resolution, key(at_), *communities_, active_));
    return true;
  }
  return climb() || begin_iteration();
}

void Hierarchy::count_sweep(double gain) {
  at_.settled = ++at_.sweep == kMaxSweeps || gain < kLeastGain;
}

/// Starts again at the lowest level, from the communities found, and makes the first sweep. Returns
/// false, and stays at the top, if there is to be no further iteration.
bool Hierarchy::begin_iteration() {
  if (iterations() == settings_.iterations.value_or(kDefaultIterations)) return false;
  const Graph& graph = base_.graph();
  communities_ =
      std::make_unique<Partition>(base_, Groups(top_graph(), top_.span()).least([&](auto slot) {
        return graph.number(static_cast<Vertex>(slot));
      }));
  active_ = {graph, true};
  const Position next{.iteration = at_.iteration + 1};
  const double gain = move_vertices(base_, settings_.resolution, key(next), *communities_, active_);
  if (!settings_.iterations && graph.facts().edges > kCheapEdges && gain < kPromisingGain)
    return false;

  above_.reset();
  top_ = own_numbers(graph);
  at_ = next;
  count_sweep(gain);
  return true;
}

/// Returns false, and stays at this level, if no two vertices join.
bool Hierarchy::climb() {
  const Graph& graph = level().graph();
  const auto [vertices, into] =
      number_parts(graph, refine(level(), settings_.resolution, key(at_), *communities_));
  const VertexArray<VertexNumber> old_names = communities_->names();
  communities_.reset();
  if (vertices.facts().vertices == graph.facts().vertices) return false;

  // At the next level, a community is named by its lowest vertex there.
  const auto next_number = map_vertices(graph, [&into = into](Vertex v) { return into[raw(v)]; });
  const Buffer<VertexNumber> names =
      Groups(graph, old_names.span()).least([&](auto slot) { return next_number.span()[slot]; });
  std::ranges::copy(Groups(graph, top_.span()).look_up(next_number), top_.data());
  above_ = std::make_unique<Level>(level(), into, vertices);
  begin_level(lift(Groups(top_graph(), into), [&](auto slot) { return names[slot]; }).span());
  at_ = {.iteration = at_.iteration, .height = at_.height + 1};
  return true;
}

void Hierarchy::keep_in(State& state) {
  state.per_vertex(top_, saved_).replicated(at_);
  state.before_save.emplace_back([this] {
    const VertexArray<VertexNumber> names = communities_->names();
    saved_ = Groups(top_graph(), top_.span()).look_up(map_vertices(top_graph(), [&](Vertex vertex) {
      return Saved{names[vertex], active_[vertex]};
    }));
  });
  state.after_save.emplace_back([this] { saved_ = {}; });
  state.before_restore.emplace_back([this] { saved_.resize(base_.graph().local_count()); });
  state.after_restore.emplace_back([this] { restore(); });
}

/// Contracting the user's graph in one go gives the same level as climbing to it did.
void Hierarchy::restore() {
  const Graph& graph = base_.graph();
  communities_.reset();
  if (at_.height > 0) {
    std::uint64_t count = 0;
    for (const VertexNumber top : top_.span()) count = std::max(count, raw(top) + std::uint64_t{1});
    count = graph.comm().max(count);
    // Any owners will do. These are in proportion to the ranks' shares of the user's vertices.
    const auto scaled = [&](std::uint64_t n) {
      return share_begin(count, n, graph.facts().vertices);
    };
    const std::uint32_t kept =
        scaled(graph.first_number() + graph.local_count()) - scaled(graph.first_number());
    above_ = std::make_unique<Level>(base_, top_.span(), vertex_subset(graph, kept));
  }
  const Groups members(top_graph(), top_.span());
  begin_level(lift(members, [&](auto slot) { return saved_[slot].community; }).span());
  active_ = members.reduce<Max<bool>>([&](auto slot) { return saved_[slot].active != 0; });
  saved_ = {};
}

/// The top level's vertices are the communities, and its edges all the weight between them.
double Hierarchy::modularity() const {
  const Level& top = level();
  const auto total = static_cast<double>(top.total_volume());
  if (total == 0) return 0;
  Aggregate<Sum<double>> lost;
  const auto add_rows = [&](const EdgeBlock& block, std::uint32_t row, std::uint32_t end) {
    for (; row < end; ++row) {
      Units outward = 0;
      top.for_each_edge(block, Vertex{row}, [&](std::uint32_t slot, Units units) {
        if (slot != top.ghosts().slot(Vertex{row})) outward += units;
      });
      const double share = top.volume(Vertex{row}) / total;
      lost.add(outward / total + settings_.resolution * share * share);
    }
  };
  for_each_row_range(top.rows(), kVertexGrain, add_rows);
  return 1 - lost.take(top.graph().comm());
}

}  // namespace graphbsp::leiden
