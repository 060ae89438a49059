#include "src/vertex/slots.hpp"

#include <algorithm>

#include "partition/edge_tasks.hpp"

namespace graphbsp {
namespace {

template <class T>
void copy_weights(const T* weights, std::uint64_t first, std::size_t count, StoredArray<T>& to) {
  if (to.empty()) return;
  Buffer<T> spare;
  to.fill(first, count, spare, [&](std::span<T> out) { std::copy_n(weights, count, out.data()); });
}

}  // namespace

Ghosts find_ghosts(const Graph& graph, Direction direction) {
  Communicator& comm = graph.comm();
  if (Ghosts::covers_graph(graph.facts(), comm.size())) return Ghosts(graph);
  PerThread<SparseBitset> found;
  Outbox<std::uint32_t> sources(comm);
  EdgeTasks tasks(graph);
  parallel_for(tasks.size(), [&](std::size_t task) {
    SparseBitset& targets = found.mine();
    const std::span<Buffer<std::uint32_t>> lists = sources.lists();
    tasks.for_each_edge(task, [&](std::uint32_t source, std::uint32_t target, Weight) {
      if (graph.owns(VertexNumber{target})) return;
      if (direction != Direction::kIn) targets.insert(target);
      if (direction == Direction::kOut) return;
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
  return {graph, std::move(numbers)};
}

Footprint SlotIndex::footprint(const GraphShare& share, Direction direction) {
  if (Ghosts::covers_graph(share.graph, share.ranks)) return {};
  Footprint ghosts = Ghosts::footprint(share, direction);
  // Sets of slots, in which a word has up to 64 internal numbers.
  const std::uint64_t slots = share.vertices + Ghosts::expected_count(share, direction);
  const std::uint64_t set_bytes =
      SparseBitset::table_bytes(std::min(slots, share.graph.vertices / 64 + 1)) * 3 / 2;
  ghosts.temporary_bytes = set_bytes * thread_count() + ghosts.fixed_bytes / 2;
  return ghosts + Footprint{set_bytes};
}

SlotIndex::SlotIndex(const Ghosts& ghosts) : numbers_are_slots_(ghosts.covers_graph()) {
  if (numbers_are_slots_) return;
  for (std::uint32_t slot = 0; slot < ghosts.slot_count(); ++slot) {
    slots_.insert(raw(ghosts.number(slot)));
  }
  slots_.number_members();
}

Adjacency SlotIndex::translate(const Adjacency& edges, Residence residence,
                               bool with_weights) const {
  const Adjacency::Arrays& from = edges.arrays();
  Adjacency::Arrays to;
  to.offsets = Buffer<std::uint32_t>(from.offsets.span());
  to.neighbors = {edges.edge_count(), residence};
  if (with_weights) {
    if (!from.narrow_weights.empty()) to.narrow_weights = {edges.edge_count(), residence};
    if (!from.wide_weights.empty()) to.wide_weights = {edges.edge_count(), residence};
  }
  PerThread<BlockSpace> spaces;
  PerThread<Buffer<std::uint32_t>> spares;
  parallel_ranges(edges.edge_count(), Adjacency::kStretchEdges, [&](auto first, auto end) {
    const EdgeBlock block = edges.edges_from(first, end - first, spaces.mine());
    to.neighbors.fill(first, end - first, spares.mine(), [&](std::span<std::uint32_t> slots) {
      std::transform(block.neighbors, block.neighbors + slots.size(), slots.data(),
                     std::cref(*this));
    });
    copy_weights(block.narrow_weights, first, end - first, to.narrow_weights);
    copy_weights(block.wide_weights, first, end - first, to.wide_weights);
  });
  return Adjacency(std::move(to));
}

}  // namespace graphbsp
