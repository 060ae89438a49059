#include "jobs/leiden/partition.hpp"

#include <bit>
#include <numeric>

#include "graphbsp/vertex/engine.hpp"

namespace graphbsp::leiden {
namespace {

constexpr std::uint32_t kNoIndex = UINT32_MAX;

}  // namespace

Footprint Partition::footprint(const GraphShare& share) {
  const std::uint64_t ghosts = Ghosts::covers_graph(share.graph, share.ranks)
                                   ? 0
                                   : Ghosts::expected_count(share, Direction::kIn);
  return Ghosts::values_footprint(share, Direction::kIn, sizeof(std::uint32_t) + sizeof(Units)) +
         Footprint{std::bit_ceil(2 * ghosts) * sizeof(Entry)} + Mirrors::footprint(share);
}

Partition::Partition(const Level& level)
    : level_(level),
      groups_(level.ghosts().slot_count()),
      subscribers_(level.graph(), level.ghosts()),
      notices_(level.graph().comm()),
      is_changed_(level.graph().local_count()) {
  std::iota(groups_.begin(), groups_.end(), 0);
  level.ghosts().share(volumes_, [&](Vertex vertex) { return level.volume(vertex); });
  index_remote_groups();
}

Partition::Partition(const Level& level, std::span<const VertexNumber> names) : Partition(level) {
  // In runs, which bound the notices that wait.
  Buffer<Move> moves;
  for (std::uint32_t slot = 0; level.graph().comm().any(slot < names.size()); moves.clear()) {
    for (; slot < names.size() && moves.size() < 4 * kVertexGrain; ++slot) {
      moves.push_back({Vertex{slot}, group_named(names[slot])});
    }
    apply(moves);
  }
}

VertexArray<VertexNumber> Partition::names() const {
  return map_vertices(level_.graph(),
                      [&](Vertex vertex) { return name(groups_[level_.ghosts().slot(vertex)]); });
}

Partition::Entry& Partition::entry_for(VertexNumber name) {
  const std::size_t mask = remote_groups_.size() - 1;
  std::size_t at = mix(raw(name)) & mask;
  while (remote_groups_[at].name != name && remote_groups_[at].name != kNoNumber) {
    at = (at + 1) & mask;
  }
  return remote_groups_[at];
}

void Partition::index_remote_groups() {
  const Graph& graph = level_.graph();
  if (level_.ghosts().covers_graph()) return;
  remote_groups_.assign(std::bit_ceil(2 * (volumes_.size() - graph.local_count()) + 2), {});
  for (std::uint32_t group = 0; group < volumes_.size(); ++group) {
    if (!graph.owns(name(group))) entry_for(name(group)) = {name(group), group};
  }
}

/// A group that is new to this rank has its volume once the volumes are settled.
std::uint32_t Partition::group_named(VertexNumber name) {
  const Graph& graph = level_.graph();
  if (level_.ghosts().covers_graph()) return raw(name);
  if (graph.owns(name)) return level_.ghosts().slot(graph.local(name));
  Entry& entry = entry_for(name);
  if (entry.name == name) return entry.group;

  const std::uint32_t group = volumes_.size();
  entry = {name, group};
  further_names_.push_back(name);
  volumes_.push_back(0);
  notices_.to(graph.placement().owner(name)).push_back({0, name, group});
  if (4 * (volumes_.size() - graph.local_count()) > 3 * remote_groups_.size()) {
    index_remote_groups();
  }
  return group;
}

void Partition::note_change(Vertex name) {
  if (is_changed_.test(raw(name))) return;
  is_changed_.set(raw(name));
  changed_.push_back(name);
}

void Partition::change_volume(std::uint32_t group, Units change) {
  const Graph& graph = level_.graph();
  if (const std::uint32_t slot = group - level_.ghosts().first_owned();
      slot < graph.local_count()) {
    volumes_[group] += change;
    if (graph.comm().size() > 1) note_change(Vertex{slot});
  } else {
    notices_.to(graph.placement().owner(name(group))).push_back({change, name(group), kNoIndex});
  }
}

void Partition::apply(std::span<const Move> moves) {
  Buffer<Vertex> moved(moves.size());
  for (std::size_t i = 0; i < moves.size(); ++i) {
    const auto [vertex, to] = moves[i];
    change_volume(std::exchange(groups_[level_.ghosts().slot(vertex)], to), -level_.volume(vertex));
    change_volume(to, level_.volume(vertex));
    moved[i] = vertex;
  }
  level_.mirrors().publish(
      moved, [&](std::size_t i) { return name(moves[i].to); },
      [&](std::uint32_t slot, VertexNumber to) { groups_[slot] = group_named(to); });
  settle_volumes();
}

void Partition::settle_volumes() {
  const Graph& graph = level_.graph();
  exchange(graph.comm(), notices_, [&](int rank, std::span<const Notice> arrived) {
    for (const Notice& notice : arrived) {
      const Vertex name = graph.local(notice.name);
      volumes_[level_.ghosts().slot(name)] += notice.change;
      note_change(name);
      if (notice.subscribers_index == kNoIndex) continue;
      subscribers_.add(name, rank, notice.subscribers_index);
    }
  });
  subscribers_.publish(
      changed_, [&](std::size_t i) { return volumes_[level_.ghosts().slot(changed_[i])]; },
      [&](std::uint32_t group, Units volume) { volumes_[group] = volume; });
  for (const Vertex name : changed_) is_changed_.reset(raw(name));
  changed_.clear();
}

}  // namespace graphbsp::leiden
