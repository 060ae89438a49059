#include "graphbsp/vertex/out_neighbors.hpp"

#include <algorithm>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/partition/sparse_bitset.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kRowGrain = 4096;

/// The owned vertices and all their targets. A member's place in this set is its slot.
SparseBitset find_slots(const Graph& graph) {
  PerThread<SparseBitset> found;
  for_each_row_range(graph.out_edges(), kRowGrain, [&](const EdgeBlock& block, auto row, auto end) {
    SparseBitset& numbers = found.mine();
    for (std::uint32_t edge = block.begin(row); edge < block.begin(end); ++edge) {
      numbers.insert(block.neighbors[edge]);
    }
    for (; row < end; ++row) numbers.insert(graph.first_number() + row);
  });
  for (std::size_t thread = 1; thread < found.size(); ++thread) found[0].merge(found[thread]);
  return std::move(found[0]);
}

template <class T>
void copy_weights(const T* weights, std::uint64_t first, std::size_t count, StoredArray<T>& to) {
  if (to.empty()) return;
  Buffer<T> spare;
  to.fill(first, count, spare, [&](std::span<T> out) { std::copy_n(weights, count, out.data()); });
}

Adjacency with_slots(const Adjacency& edges, const SparseBitset& slots) {
  const Adjacency::Arrays& from = edges.arrays();
  Adjacency::Arrays to;
  to.offsets = Buffer<std::uint32_t>(from.offsets.span());
  to.neighbors = {edges.edge_count(), edges.residence()};
  if (!from.narrow_weights.empty()) to.narrow_weights = {edges.edge_count(), edges.residence()};
  if (!from.wide_weights.empty()) to.wide_weights = {edges.edge_count(), edges.residence()};
  Buffer<std::uint32_t> spare;
  edges.for_each_block([&](const EdgeBlock& block) {
    to.neighbors.fill(block.first_edge, block.edge_count(), spare, [&](auto neighbors) {
      parallel_ranges(neighbors.size(), kVertexGrain, [&](std::size_t edge, std::size_t end) {
        for (; edge < end; ++edge) neighbors[edge] = slots.number_of(block.neighbors[edge]);
      });
    });
    copy_weights(block.narrow_weights, block.first_edge, block.edge_count(), to.narrow_weights);
    copy_weights(block.wide_weights, block.first_edge, block.edge_count(), to.wide_weights);
  });
  return Adjacency(std::move(to));
}

}  // namespace

Footprint OutNeighbors::footprint(const GraphShare& share) {
  if (share.ranks == 1) return {};
  return Adjacency::footprint(share.vertices, share.edges, share.graph.weights) +
         Ghosts::footprint(share, Direction::kIn);
}

const OutNeighbors& OutNeighbors::of(const Graph& graph) {
  return graph.layouts().get<OutNeighbors>(0, [&] { return OutNeighbors(graph); });
}

OutNeighbors::OutNeighbors(const Graph& graph) : graph_(graph) {
  const PhaseScope phase(Phase::kPrepare);
  Buffer<std::uint32_t> numbers;
  if (graph.comm().size() > 1) {
    SparseBitset slots = find_slots(graph);
    numbers.resize(slots.number_members());
    slots.for_each_word([&](const SparseBitset::Word& word) {
      std::uint32_t* out = numbers.data() + word.base;
      slots.for_each_member(word, [&](std::uint64_t number) { *out++ = number; });
    });
    const auto is_owned = [&](std::uint32_t number) { return graph.owns(VertexNumber{number}); };
    numbers.truncate(std::remove_if(numbers.begin(), numbers.end(), is_owned));
    rows_ = with_slots(graph.out_edges(), slots);
  }
  ghosts_.emplace(graph, std::move(numbers));
}

}  // namespace graphbsp
