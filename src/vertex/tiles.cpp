// Out-edges are stored in the order of their sources, which is the order that a tile needs. So
// where numbers are slots and the edges are in memory, they are counted and then written straight
// to their places, with no sort.
#include "graphbsp/vertex/detail/tiles.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "graphbsp/vertex/rows.hpp"
#include "partition/lay_out.hpp"
#include "src/vertex/slots.hpp"

namespace graphbsp::detail {
namespace {

constexpr int kMinBandBits = 8;
/// Bands are narrowed until a tile has about this many edges at most, and each thread has several.
constexpr std::uint64_t kTileEdges = 1 << 15;
constexpr std::uint64_t kBandsPerThread = 8;
/// A thread scatters about this many edges at a time.
constexpr std::uint64_t kBatchEdges = 1 << 18;

std::uint32_t columns_for(std::uint64_t slots) { return (slots >> Tiles::kColumnBits) + 1; }

int band_bits_for(const GraphFacts& facts, std::uint64_t ranks, std::uint64_t columns) {
  const std::uint64_t for_threads = thread_count() == 1 ? 1 : kBandsPerThread * thread_count();
  const std::uint64_t wanted = std::max(for_threads, facts.edges / ranks / kTileEdges / columns);
  int bits = std::clamp(static_cast<int>(std::bit_width(facts.vertices / ranks / wanted)),
                        kMinBandBits, Bands::kMaxBits);
  // Empty tiles must not outnumber the vertices.
  while (bits < Bands::kMaxBits && columns > 1U << bits) ++bits;
  return bits;
}

/// A rank scatters its out-edges in batches of rows. A batch lies in one column, and makes a
/// segment for each band of each rank. A tile is the segments of its column end to end, by rank and
/// then by batch.
class Scatter {
 public:
  /// Collective.
  Scatter(const Graph& graph, const Tiles& tiles)
      : graph_(graph), comm_(graph.comm()), tiles_(tiles), edges_(whole_block(graph)) {
    for (int rank = 0; rank < comm_.size(); ++rank) {
      segment_shift_.push_back(first_segment_.back() - tiles.bands.first(graph.placement(), rank));
      first_segment_.push_back(first_segment_.back() + tiles.bands.count(graph.placement(), rank));
    }
    cut_batches();
    count_segments();
    place_segments();
  }

  /// Collective.
  Adjacency run(WeightWidth weights) {
    arrays_.neighbors =
        scatter_array<std::uint32_t>([bands = tiles_.bands](auto source, auto target, auto) {
          return Tiles::entry(source, bands.place_in_band(target));
        });
    const auto weight = [&](auto, auto, std::uint32_t edge) { return edges_.weight(edge); };
    if (weights == WeightWidth::kNarrow) arrays_.narrow_weights = scatter_array<float>(weight);
    if (weights == WeightWidth::kWide) arrays_.wide_weights = scatter_array<double>(weight);
    return Adjacency(std::move(arrays_));
  }

 private:
  struct Segment {
    std::uint64_t first_edge;  // within the tiles
    std::uint32_t edges;
    std::uint32_t tile;
  };

  static EdgeBlock whole_block(const Graph& graph) {
    BlockSpace unused;
    return graph.out_edges().block(0, unused);
  }
  std::size_t batch_count() const { return first_row_.size() - 1; }
  std::span<std::uint32_t> sizes_in(std::size_t batch) {
    return segment_sizes_.span().subspan(batch * first_segment_.back(), first_segment_.back());
  }

  void cut_batches() {
    const std::uint32_t* const offsets = edges_.offsets;
    for (std::uint32_t row = 0; row < graph_.local_count(); first_row_.push_back(row)) {
      const std::uint64_t column = (graph_.first_number() + row) >> Tiles::kColumnBits;
      const std::uint64_t end = std::min<std::uint64_t>(
          graph_.local_count(), ((column + 1) << Tiles::kColumnBits) - graph_.first_number());
      row = std::lower_bound(offsets + row, offsets + end, offsets[row] + kBatchEdges) - offsets;
    }
  }

  /// Calls `kernel(segment_of)` with the cheapest function from a target to its segment.
  void with_segments(auto&& kernel) const {
    const Bands bands = tiles_.bands;
    if (comm_.size() == 1) return kernel([=](std::uint32_t to) { return bands.band_of(to); });
    kernel([&, bands](std::uint32_t to) {
      return bands.band_of(to) + segment_shift_[graph_.placement().owner(VertexNumber{to})];
    });
  }

  void count_segments() {
    segment_sizes_.assign(batch_count() * first_segment_.back(), 0);
    parallel_for(batch_count(), [&](std::size_t batch) {
      // Counted apart, as two threads' batches would share cache lines.
      std::vector<std::uint32_t> sizes(first_segment_.back());
      const std::span targets(edges_.neighbors + edges_.begin(first_row_[batch]),
                              edges_.neighbors + edges_.begin(first_row_[batch + 1]));
      with_segments([&](auto segment_of) {
        for (const std::uint32_t target : targets) ++sizes[segment_of(target)];
      });
      std::ranges::copy(sizes, sizes_in(batch).begin());
    });
  }

  /// Tells each rank of the segments that it will get, and gives those their places.
  void place_segments() {
    Outbox<Segment> announced(comm_);
    for (int rank = 0; rank < comm_.size(); ++rank) {
      for (std::size_t batch = 0; batch < batch_count(); ++batch) {
        std::uint32_t tile = (graph_.first_number() + first_row_[batch]) >> Tiles::kColumnBits;
        const std::uint32_t columns = tiles_.columns;
        for (auto segment = first_segment_[rank]; segment < first_segment_[rank + 1];
             ++segment, tile += columns) {
          announced.to(rank).push_back({0, sizes_in(batch)[segment], tile});
        }
      }
    }
    segments_ = exchange_all(comm_, announced);

    Buffer<std::uint64_t> next(std::size_t{tiles_.band_count} * tiles_.columns + 1, 0);
    for (const Segment& segment : segments_.records) next[segment.tile + 1] += segment.edges;
    std::partial_sum(next.begin(), next.end(), next.begin());
    edge_count_ = next.back();
    arrays_.offsets.resize(next.size());
    std::ranges::copy(next, arrays_.offsets.begin());
    for (Segment& segment : segments_.records) {
      segment.first_edge = std::exchange(next[segment.tile], next[segment.tile] + segment.edges);
    }
  }

  /// Writes this rank's segments to their places in `values`, and the others to its outbox.
  template <class T>
  void scatter_batch(std::size_t batch, T* values, std::span<Buffer<T>> leaving, auto value_of) {
    const std::span<const std::uint32_t> sizes = sizes_in(batch);
    std::vector<T*> next(sizes.size());
    for (int rank = 0; rank < comm_.size(); ++rank) {
      const std::uint32_t first = first_segment_[rank];
      const std::uint32_t count = first_segment_[rank + 1] - first;
      if (rank == comm_.rank()) {
        const std::span<const Segment> own = segments_.from(rank).subspan(batch * count, count);
        for (std::uint32_t i = 0; i < count; ++i) next[first + i] = values + own[i].first_edge;
        continue;
      }
      leaving[rank].resize(std::reduce(sizes.data() + first, sizes.data() + first + count));
      T* place = leaving[rank].data();
      for (std::uint32_t segment = first; segment < first + count; place += sizes[segment++])
        next[segment] = place;
    }
    with_segments([&, edges = edges_, next = next.data()](auto segment_of) {
      for (std::uint32_t row = first_row_[batch], end = first_row_[batch + 1]; row < end; ++row) {
        const std::uint32_t source = graph_.first_number() + row;
        for (std::uint32_t edge = edges.begin(row), last = edges.end(row); edge < last; ++edge) {
          const std::uint32_t target = edges.neighbors[edge];
          *next[segment_of(target)]++ = static_cast<T>(value_of(source, target, edge));
        }
      }
    });
  }

  template <class T>
  StoredArray<T> scatter_array(auto value_of) {
    Buffer<T> values(edge_count_);
    // By sender: its next segment, and how much of that has arrived.
    std::vector<std::size_t> next_segment = segments_.first_from;
    std::vector<std::size_t> arrived(comm_.size());
    const auto receive = [&](int sender, std::span<const T> rest) {
      while (!rest.empty()) {
        const Segment& segment = segments_.records[next_segment[sender]];
        const std::size_t count = std::min(rest.size(), segment.edges - arrived[sender]);
        std::copy_n(rest.data(), count, values.data() + segment.first_edge + arrived[sender]);
        rest = rest.subspan(count);
        arrived[sender] += count;
        if (arrived[sender] < segment.edges) return;
        ++next_segment[sender];
        arrived[sender] = 0;
      }
    };
    const std::size_t ranks = comm_.size();
    const std::size_t round = ranks == 1 ? batch_count() : thread_count();
    std::vector<Buffer<T>> leaving(round * ranks);  // by batch of the round, and then by rank
    for (std::size_t done = 0, left = 1; left > 0;) {
      const std::size_t count = std::min(round, batch_count() - done);
      parallel_for(count, [&](std::size_t i) {
        scatter_batch(done + i, values.data(), std::span(leaving).subspan(i * ranks, ranks),
                      value_of);
      });
      done += count;
      std::vector<Parcel> parcels;
      for (std::size_t i = 0; i < count * ranks; ++i) {
        if (leaving[i].empty()) continue;
        parcels.push_back({static_cast<int>(i % ranks), std::as_bytes(leaving[i].span())});
      }
      left = exchange<T>(comm_, parcels, receive, {.sum = {batch_count() - done}}).sum[0];
    }
    return StoredArray<T>(std::move(values));
  }

  const Graph& graph_;
  Communicator& comm_;
  const Tiles& tiles_;
  EdgeBlock edges_;
  std::vector<std::uint32_t> first_segment_{0};  // by rank, and the count last
  std::vector<std::uint32_t> segment_shift_;     // by rank: from a band to its segment
  std::vector<std::uint32_t> first_row_{0};      // by batch, and the end last
  Buffer<std::uint32_t> segment_sizes_;          // by batch, and then by segment
  Inbox<Segment> segments_;  // that this rank gets, in the order of their arrival
  std::uint64_t edge_count_ = 0;
  Adjacency::Arrays arrays_;
};

}  // namespace

Tiles Tiles::build(const Graph& graph, const Ghosts& sources, bool weighted) {
  Communicator& comm = graph.comm();
  const std::uint32_t columns = columns_for(sources.slot_count());
  const Bands bands{static_cast<int>(comm.max(band_bits_for(graph.facts(), comm.size(), columns)))};
  Tiles tiles{sources, bands, bands.first(graph.placement(), comm.rank()),
              bands.count(graph.placement(), comm.rank()), columns};
  const LayoutShape shape{std::uint64_t{tiles.band_count} * columns, weighted};
  const bool can_scatter = sources.covers_graph() && has_random_access(graph.out_edges()) &&
                           residence_for(graph, shape) == Residence::kMemory;
  if (!comm.any(!can_scatter)) {
    tiles.rows = Scatter(graph, tiles).run(weighted ? graph.facts().weights : WeightWidth::kNone);
    return tiles;
  }
  const SlotIndex slot_of(sources);
  tiles.rows = lay_out(graph, shape, [&, bands, columns](auto target, auto source) {
    const std::uint32_t slot = slot_of(source);
    return make_arc<Arc>(
        (bands.band_of(target) - tiles.first_band) * columns + (slot >> kColumnBits),
        entry(slot, bands.place_in_band(target)));
  });
  return tiles;
}

Footprint Tiles::footprint(const GraphShare& share, bool weighted) {
  const std::uint64_t columns =
      columns_for(share.vertices + Ghosts::expected_count(share, Direction::kIn));
  const std::uint64_t bands =
      (share.vertices >> band_bits_for(share.graph, share.ranks, columns)) + 2;
  if (!Ghosts::covers_graph(share.graph, share.ranks) || share.residence == Residence::kDisk ||
      share.edges > UINT32_MAX) {
    return SlotIndex::footprint(share, Direction::kIn) +
           lay_out_footprint(share, {bands * columns, weighted});
  }
  const WeightWidth weights = weighted ? share.graph.weights : WeightWidth::kNone;
  Footprint tiles = Adjacency::footprint(bands * columns, share.in_edges, weights);
  // A segment has a size, an announcement on each side, and at most a tile of its own.
  constexpr std::uint64_t kSegmentBytes = 4 + 2 * 16 + 8;
  tiles.temporary_bytes = (columns + share.graph.edges / kBatchEdges) * bands * kSegmentBytes;
  if (share.ranks > 1) {
    tiles.temporary_bytes += std::min(share.edges, kBatchEdges * thread_count() + share.hub_edges) *
                             std::max<std::uint64_t>(sizeof(std::uint32_t), raw(weights));
  }
  return tiles;
}

}  // namespace graphbsp::detail
