// The vertices within two hops of a hub are members. In a sweep, every other vertex then looks
// along its out-edges for a member, and becomes one at once. Most find one in their first few
// edges.
#include "jobs/wcc/giant.hpp"

#include <algorithm>
#include <bit>

#include "graphbsp/vertex/degrees.hpp"
#include "graphbsp/vertex/spread.hpp"

namespace graphbsp::wcc {
namespace {

/// Where most edges stay inside a block of ids, paths are long, and union-find is fast anyway.
constexpr std::uint32_t kMinFarPerMille = 500;
constexpr int kSweeps = 2;
/// The hub's neighbours stop adding their own once they have added one for every so many vertices
/// of the graph.
constexpr std::uint64_t kVerticesPerSeed = 8;
/// A component with less than this share of the vertices, after a sweep, is given up.
constexpr std::uint64_t kGiantShare = 4;

/// Collective. Gives every rank the members that any has found, and returns their number.
std::uint64_t unite(Communicator& comm, Bitset& members) {
  const Inbox<std::uint64_t> all = all_gather<std::uint64_t>(comm, members.words());
  for (int rank = 0; rank < comm.size(); ++rank) {
    std::ranges::transform(members.words(), all.from(rank), members.words().begin(), std::bit_or());
  }
  std::uint64_t count = 0;
  for (const std::uint64_t word : members.words()) count += std::popcount(word);
  return count;
}

void add_around(const Graph& graph, const EdgeBlock& edges, Vertex hub, Bitset& members) {
  members.set(raw(graph.number(hub)));
  std::uint64_t added = 0;
  for (const std::uint32_t near : edges.neighbors_of(raw(hub))) {
    members.set(near);
    if (!graph.owns(VertexNumber{near}) || added > graph.facts().vertices / kVerticesPerSeed)
      continue;
    const auto further = edges.neighbors_of(near - graph.first_number());
    for (const std::uint32_t far : further) members.set(far);
    added += further.size();
  }
}

void sweep_rows(const Graph& graph, const EdgeBlock& edges, Bitset& members) {
  const std::uint32_t first = graph.first_number();
  const auto has_member = [words = members.words().data()](std::span<const std::uint32_t> targets) {
    // Where a search ends cannot be predicted, so it takes a few edges for each branch.
    constexpr std::size_t kEdgesAtOnce = 6;
    for (std::size_t done = 0; done < targets.size(); done += kEdgesAtOnce) {
      std::uint64_t hits = 0;
      for (std::size_t i = done; i < done + kEdgesAtOnce; ++i) {
        const std::uint32_t target = targets[std::min(i, targets.size() - 1)];
        hits |= std::atomic_ref(words[target / 64]).load(std::memory_order_relaxed) >> target % 64;
      }
      if ((hits & 1) != 0) return true;
    }
    return false;
  };
  parallel_ranges(graph.local_count(), kVertexGrain, [&](std::uint32_t row, std::uint32_t end) {
    while (row < end) {
      std::atomic_ref word(members.words()[(first + row) / 64]);
      const std::uint64_t known = word.load(std::memory_order_relaxed);
      std::uint64_t found = 0;
      do {
        const std::uint64_t bit = std::uint64_t{1} << (first + row) % 64;
        if ((known & bit) == 0 && has_member(edges.neighbors_of(row))) found |= bit;
      } while (++row < end && (first + row) % 64 != 0);
      if (found != 0) word.fetch_or(found, std::memory_order_relaxed);
    }
  });
}

}  // namespace

std::optional<Bitset> sweep_for_giant(const Graph& graph) {
  const GraphFacts& facts = graph.facts();
  Communicator& comm = graph.comm();
  if (!Ghosts::covers_graph(facts, comm.size()) || facts.has_low_degree() ||
      facts.far_per_mille < kMinFarPerMille || comm.any(!has_random_access(graph.out_edges()))) {
    return std::nullopt;
  }
  BlockSpace unused;
  const EdgeBlock edges = graph.out_edges().block(0, unused);
  Bitset members(facts.vertices);
  if (const VertexNumber hub = find_hub(graph); graph.owns(hub)) {
    add_around(graph, edges, graph.local(hub), members);
  }
  unite(comm, members);
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    sweep_rows(graph, edges, members);
    if (unite(comm, members) < facts.vertices / kGiantShare) return std::nullopt;
  }
  return members;
}

}  // namespace graphbsp::wcc
