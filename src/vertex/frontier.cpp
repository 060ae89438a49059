#include "graphbsp/vertex/frontier.hpp"

#include <memory>
#include <utility>

#include "graphbsp/core/sort.hpp"

namespace graphbsp {

void sort_vertices(std::span<Vertex> vertices) {
  sort_keys({reinterpret_cast<std::uint32_t*>(vertices.data()), vertices.size()});
}

void keep_members_in(State& state, const Graph& graph, const Bitset& members,
                     std::function<void(const Bitset&)> refill) {
  // A checkpoint holds whole bytes for each vertex, so that any ranks can share it out.
  const auto flags = std::make_shared<Buffer<bool>>();
  state.per_vertex(*flags);
  state.before_save.emplace_back([flags, &graph, &members] {
    flags->assign(graph.local_count(), false);
    members.for_each([&](std::uint32_t slot) { (*flags)[slot] = true; });
  });
  state.after_save.emplace_back([flags] { *flags = {}; });
  state.before_restore.emplace_back([flags, &graph] { flags->resize(graph.local_count()); });
  state.after_restore.emplace_back([flags, refill = std::move(refill)] {
    Bitset restored(flags->size());
    for (std::size_t slot = 0; slot < flags->size(); ++slot) {
      if ((*flags)[slot]) restored.set(slot);
    }
    *flags = {};
    refill(restored);
  });
}

void Frontier::keep_in(State& state) {
  keep_members_in(state, graph_, members_, [this](const Bitset& restored) {
    clear();
    restored.for_each([this](std::uint32_t slot) { add(Vertex{slot}); });
  });
}

std::size_t Frontier::local_count() const {
  std::size_t count = 0;
  for (std::size_t thread = 0; thread < parts_.size(); ++thread) count += parts_[thread].count;
  return count;
}

Frontier::Size Frontier::size(bool count_edges) const {
  const std::size_t count = local_count();
  if (!count_edges) return {graph_.comm().sum(count)};
  std::uint64_t edges = 0;
  if (count <= list_limit()) {
    for (std::size_t thread = 0; thread < parts_.size(); ++thread) {
      for (const Vertex vertex : parts_[thread].list) edges += graph_.out_degree(vertex);
    }
  } else {
    parallel_ranges(members_.words().size(), kVertexGrain / 64, [&](auto begin, auto end) {
      std::uint64_t part = 0;
      members_.for_each([&](auto slot) { part += graph_.out_edges().degree(slot); }, begin, end);
      std::atomic_ref(edges) += part;
    });
  }
  const Votes all = graph_.comm().vote({.sum = {count, edges}});
  return {all.sum[0], all.sum[1]};
}

void Frontier::take(Buffer<Vertex>& vertices, Order order) {
  const std::size_t count = local_count();
  vertices.clear();
  vertices.reserve(count);
  if (count <= list_limit()) {
    parts_.for_each([&](const Part& part) { vertices.append(part.list); });
    if (order == Order::kRising) sort_vertices(vertices);
  } else {
    Vertex* out = vertices.extend(count);
    members_.for_each([&](std::uint32_t slot) { *out++ = Vertex{slot}; });
  }
  clear();
}

void Frontier::take_part(std::size_t part, Buffer<Vertex>& vertices) {
  vertices.clear();
  vertices.swap(parts_[part].list);
  parts_[part].count = 0;
  for (const Vertex vertex : vertices) members_.reset(raw(vertex));
}

void Frontier::clear() {
  parts_.for_each([&](Part& part) {
    if (part.count > part.list.size()) members_.clear();
    for (const Vertex vertex : part.list) members_.reset(raw(vertex));
    part.list.clear();
    part.count = 0;
  });
}

}  // namespace graphbsp
