#include "graphbsp/vertex/disjoint_sets.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/vertex/groups.hpp"
#include "graphbsp/vertex/rule.hpp"

namespace graphbsp {
namespace {

VertexNumber higher_of(std::uint64_t join) { return static_cast<VertexNumber>(join >> 32); }
VertexNumber lower_of(std::uint64_t join) { return static_cast<VertexNumber>(join); }

}  // namespace

GlobalSets::GlobalSets(const Graph& graph)
    : graph_(graph), parent_(map_vertices(graph, [&](Vertex v) { return graph.number(v); })) {}

Footprint GlobalSets::footprint(const GraphShare& share, std::uint64_t joins) {
  // A join has two ends to look up, each a question and an answer on both sides.
  constexpr std::uint64_t kJoinBytes = sizeof(std::uint64_t) + 2 * 4 * sizeof(VertexNumber);
  return VertexArray<VertexNumber>::footprint(share) + Footprint{joins * kJoinBytes};
}

void GlobalSets::join(VertexNumber a, VertexNumber b) {
  const std::uint64_t join = std::uint64_t{raw(std::max(a, b))} << 32 | raw(std::min(a, b));
  if (a != b && (joins_.empty() || joins_.back() != join)) joins_.push_back(join);
}

Buffer<VertexNumber> GlobalSets::parents_of_hooked() const {
  Buffer<VertexNumber> parents(hooked_.size());
  for (std::size_t i = 0; i < parents.size(); ++i) parents[i] = parent_[hooked_[i]];
  return parents;
}

/// Until every parent is a root.
void GlobalSets::jump() {
  for (bool moved = true; moved;) {
    const Buffer<VertexNumber> above = Groups(graph_, parents_of_hooked()).look_up(parent_);
    moved = false;
    for (std::size_t i = 0; i < above.size(); ++i) moved |= lower(parent_[hooked_[i]], above[i]);
    moved = graph_.comm().any(moved);
  }
}

void GlobalSets::move_joins_to_roots() {
  const Buffer<VertexNumber> roots =
      Groups(graph_, records_in<VertexNumber>(std::as_bytes(joins_.span()))).look_up(parent_);
  joins_.clear();
  for (std::size_t i = 0; i < roots.size(); i += 2) join(roots[i], roots[i + 1]);
  sort_keys(joins_);
  joins_.truncate(std::unique(joins_.begin(), joins_.end()));
}

bool GlobalSets::step() {
  move_joins_to_roots();
  Outbox<std::uint64_t> hooks(graph_.comm());
  for (std::size_t i = 0; i < joins_.size(); ++i) {
    // Only a root's lowest offer can win, and that one comes first.
    if (i > 0 && higher_of(joins_[i]) == higher_of(joins_[i - 1])) continue;
    hooks.to(graph_.placement().owner(higher_of(joins_[i]))).push_back(joins_[i]);
  }
  const auto hook = [&](int, std::span<const std::uint64_t> joins) {
    for (const std::uint64_t join : joins) {
      const Vertex root = graph_.local(higher_of(join));
      if (parent_[root] == higher_of(join)) hooked_.push_back(root);
      lower(parent_[root], lower_of(join));
    }
  };
  if (exchange(graph_.comm(), hooks, hook, {.sum = {joins_.size()}}).sum[0] == 0) return false;
  jump();
  return true;
}

void GlobalSets::lower_to_minimum(VertexArray<VertexId>& values) {
  const Buffer<VertexNumber> roots = parents_of_hooked();
  Buffer<WideKey> offers(roots.size());
  for (std::size_t i = 0; i < roots.size(); ++i) {
    offers[i] = {static_cast<std::uint64_t>(raw(values[hooked_[i]])), raw(roots[i])};
  }
  sort_keys(offers);
  Outbox<WideKey> lowest(graph_.comm());
  for (std::size_t i = 0; i < offers.size(); ++i) {
    if (i > 0 && offers[i].high == offers[i - 1].high) continue;
    lowest.to(graph_.placement().owner(static_cast<VertexNumber>(offers[i].high)))
        .push_back(offers[i]);
  }
  exchange(graph_.comm(), lowest, [&](int, std::span<const WideKey> arrived) {
    for (const WideKey& offer : arrived) {
      lower(values[graph_.local(static_cast<VertexNumber>(offer.high))],
            static_cast<VertexId>(offer.low));
    }
  });
  const Buffer<VertexId> minima = Groups(graph_, roots).look_up(values);
  for (std::size_t i = 0; i < minima.size(); ++i) values[hooked_[i]] = minima[i];
}

void GlobalSets::keep_in(State& state) {
  state.per_vertex(parent_).after_restore.emplace_back([this] {
    hooked_.clear();
    for (std::uint32_t slot = 0; slot < graph_.local_count(); ++slot) {
      if (parent_[Vertex{slot}] != graph_.number(Vertex{slot})) hooked_.push_back(Vertex{slot});
    }
  });
}

}  // namespace graphbsp
