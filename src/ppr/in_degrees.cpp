#include "src/ppr/in_degrees.hpp"

#include <algorithm>
#include <atomic>
#include <vector>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/partition/in_edges.hpp"
#include "partition/lay_out.hpp"

namespace graphbsp::ppr {
namespace {

constexpr std::size_t kPieceEdges = 1 << 14;
/// A rank sends this many pieces of its edges at a time.
constexpr std::size_t kRoundPieces = 16;
constexpr int kMostStripes = 4;

/// Counts in stripes, each with one thread and a byte for each vertex. Bytes stay in the cache four
/// times as well as whole counts, and only their overflows need atomic additions.
class StripedCounts {
 public:
  explicit StripedCounts(const Graph& graph)
      : first_(graph.first_number()),
        totals_(graph.local_count()),
        stripes_(std::min(thread_count(), kMostStripes)) {
    parallel_for(stripes_.size() + 1, [&](std::size_t i) {
      i == 0 ? totals_.assign(totals_.size(), 0) : stripes_[i - 1].assign(graph.local_count(), 0);
    });
  }

  /// Counts the targets of `piece(i, space)` for each i below `pieces`.
  void add(std::size_t pieces, auto piece) {
    std::atomic<std::size_t> next = 0;
    parallel_for(stripes_.size(), [&](std::size_t stripe) {
      BlockSpace space;
      std::uint8_t* const counts = stripes_[stripe].data();
      const std::uint32_t first = first_;
      for (std::size_t i = next++; i < pieces; i = next++) {
        for (const std::uint32_t target : piece(i, space)) {
          if (++counts[target - first] == 0) [[unlikely]] {
            carry(target - first);
          }
        }
      }
    });
  }

  Buffer<std::uint32_t> take() {
    parallel_ranges(totals_.size(), kPieceEdges, [&](std::size_t begin, std::size_t end) {
      std::uint32_t* const totals = totals_.data();
      for (const Buffer<std::uint8_t>& stripe : stripes_) {
        for (std::size_t slot = begin; slot < end; ++slot) totals[slot] += stripe[slot];
      }
    });
    return std::move(totals_);
  }

 private:
  void carry(std::uint32_t slot) {
    constexpr std::uint32_t kByte = 256;
    const std::atomic_ref total(totals_[slot]);
    if (total.load() < UINT32_MAX - 2 * kMostStripes * kByte) total += kByte;
  }

  std::uint32_t first_;
  Buffer<std::uint32_t> totals_;
  std::vector<Buffer<std::uint8_t>> stripes_;
};

std::size_t pieces_in(std::uint64_t edges) { return (edges + kPieceEdges - 1) / kPieceEdges; }

Buffer<std::uint32_t> count_in_edges(const Graph& graph) {
  const Adjacency& edges = graph.out_edges();
  const std::size_t pieces = pieces_in(edges.edge_count());
  const auto own_piece = [&](std::size_t i, BlockSpace& space) {
    const std::size_t count = std::min(kPieceEdges, edges.edge_count() - i * kPieceEdges);
    return std::span(edges.edges_from(i * kPieceEdges, count, space).neighbors, count);
  };
  StripedCounts counts(graph);
  if (graph.comm().size() == 1) {
    counts.add(pieces, own_piece);
    return counts.take();
  }

  Outbox<std::uint32_t> outbox(graph.comm());
  PerThread<BlockSpace> spaces;
  const auto receive = [&](int, std::span<const std::uint32_t> targets) {
    counts.add(pieces_in(targets.size()), [&](std::size_t i, BlockSpace& /*space*/) {
      return targets.subspan(i * kPieceEdges,
                             std::min(kPieceEdges, targets.size() - i * kPieceEdges));
    });
  };
  for (std::size_t done = 0;;) {
    const std::size_t count = std::min(kRoundPieces, pieces - done);
    parallel_for(count, [&](std::size_t i) {
      outbox.route(own_piece(done + i, spaces.mine()), graph.placement().numbers(),
                   std::identity());
    });
    done += count;
    if (exchange(graph.comm(), outbox, receive, {.sum = {pieces - done}}).sum[0] == 0) break;
  }
  return counts.take();
}

}  // namespace

const InDegrees& InDegrees::of(const Graph& graph) {
  return keep_layout<InDegrees>(graph, 0, [&] { return InDegrees(graph); });
}

InDegrees::InDegrees(const Graph& graph) {
  if (graph.facts().undirected || (graph.comm().size() == 1 && has_in_edges(graph, true))) {
    in_edges_ = &in_edges(graph, true);
  } else if (std::optional<Buffer<std::uint32_t>> stored = stored_in_degrees(graph)) {
    counts_ = std::move(*stored);
  } else {
    counts_ = count_in_edges(graph);
  }
}

Footprint InDegrees::footprint(const GraphShare& share) {
  if (share.graph.undirected) return {};
  const std::uint64_t round_edges =
      std::min<std::uint64_t>(share.edges, kRoundPieces * kPieceEdges);
  return {.fixed_bytes = share.vertices * sizeof(std::uint32_t),
          .temporary_bytes = share.vertices * std::min(thread_count(), kMostStripes) +
                             (share.ranks > 1 ? 2 * round_edges * sizeof(std::uint32_t) : 0)};
}

}  // namespace graphbsp::ppr
