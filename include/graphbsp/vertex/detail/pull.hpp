// Applies an edge rule from the targets' side: each reads what its in-neighbours send, in the
// order of their internal numbers. Programs use it through Spread.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/core/vectors.hpp"
#include "graphbsp/vertex/engine.hpp"
#include "graphbsp/vertex/frontier.hpp"
#include "graphbsp/vertex/rows.hpp"
#include "graphbsp/vertex/rule.hpp"

namespace graphbsp::detail {

template <class Rule>
class Pull {
  using Combine = typename Rule::Combine;
  using Message = MessageOf<Rule>;

 public:
  Pull(VertexEngine& engine, Rule& rule) : engine_(engine), rule_(rule) {}

  static Footprint footprint_from_all(const GraphShare& share) {
    const Footprint sent = Ghosts::values_footprint(share, Direction::kIn, sizeof(Message));
    if (!kByTiles)
      return VertexEngine::neighbors_footprint(share, Direction::kIn, UsesWeights<Rule>) + sent;
    const std::uint64_t bands =
        std::min(share.vertices, std::uint64_t{1} * thread_count() << Bands::kMaxBits);
    return Tiles::footprint(share, UsesWeights<Rule>) + sent + Footprint{bands * sizeof(Message)};
  }
  static Footprint footprint_from_frontier(const GraphShare& share) {
    // A byte a slot covers the bits of the active ones.
    return VertexEngine::neighbors_footprint(share, Direction::kIn, UsesWeights<Rule>) +
           Ghosts::values_footprint(share, Direction::kIn,
                                    SendsOwnNumber<Rule> ? 1 : sizeof(Message));
  }

  void from_all() {
    if constexpr (kByTiles) {
      const Tiles& tiles = engine_.tiles(UsesWeights<Rule>);
      share(tiles.ghosts);
      parallel_for(tiles.band_count, [&](std::size_t band) { pull_band(tiles, band); });
    } else {
      const Neighbors in = engine_.neighbors(Direction::kIn, UsesWeights<Rule>);
      share(in.ghosts);
      for_each_row_range(in.rows, kWideGrain, [&](const EdgeBlock& block, auto first, auto end) {
        with_weights<UsesWeights<Rule>>(block, [&](auto weight_of) {
          with_wide_vectors([&] { pull_rows(block, first, end, weight_of); });
        });
      });
    }
  }

  void from(Frontier& frontier) {
    const Neighbors in = engine_.neighbors(Direction::kIn, UsesWeights<Rule>);
    const Bitset active = in.ghosts.share(frontier.members());
    if constexpr (!SendsOwnNumber<Rule>) {
      in.ghosts.share(sent_, [&](Vertex from) -> Message {
        return frontier.contains(from) ? rule_.send(from) : Combine::identity();
      });
    }
    frontier.clear();
    for_each_row_range(in.rows, kRowGrain, [&](const EdgeBlock& block, auto first, auto end) {
      if constexpr (SendsOwnNumber<Rule>) {
        pull_lowest(in.ghosts, active, block, first, end, frontier);
      } else {
        pull_active(active, block, first, end, frontier);
      }
    });
  }

 private:
  /// A wider message is better summed in registers than loaded and stored for each edge.
  static constexpr bool kByTiles = sizeof(Message) <= sizeof(double);
  static constexpr std::size_t kRowGrain = 2048;
  static constexpr std::size_t kWideGrain = 256;
  static constexpr std::size_t kRowsAhead = 64;
  static constexpr std::uint32_t kEdgesAPass = 4;
  static constexpr std::uint32_t kEdgesAhead = 48;
  static constexpr std::size_t kTileEdgesAhead = 256;
  /// From this many edges a tile, the CPU sees its sources as a stream, and fetches them itself.
  static constexpr std::size_t kDenseTileEdges = 4096;
  /// Values that fit a core's own cache need no prefetching.
  static constexpr std::size_t kCachedBytes = kMiB;

  struct Workspace {
    Buffer<Message> combined;
    BlockSpace edges;
  };

  void share(const Ghosts& ghosts) {
    ghosts.share(sent_, [&](Vertex from) -> Message { return rule_.send(from); });
  }

  void pull_band(const Tiles& tiles, std::uint32_t band) {
    Workspace& space = spaces_.mine();
    space.combined.assign(tiles.bands.size(), Combine::identity());
    Message* const combined = space.combined.data();
    const auto row_at = [&](std::uint32_t column) { return band * tiles.columns + column; };
    const auto pull_stretch = [&](const EdgeBlock& block, std::size_t begin, std::size_t end) {
      with_weights<UsesWeights<Rule>>(block, [&](auto weight_of) {
        if (block.begin(row_at(end)) - block.begin(row_at(begin)) >=
            (end - begin) * kDenseTileEdges) {
          pull_dense_tiles(block, row_at(0), begin, end, combined, weight_of);
        } else {
          pull_sparse_tiles(block, row_at(0), begin, end, combined, weight_of);
        }
      });
    };
    for_each_stretch(tiles.rows, tiles.columns, row_at, space.edges, pull_stretch);
    const Graph& graph = engine_.graph();
    const std::uint64_t origin = std::uint64_t{tiles.first_band + band} << tiles.bands.bits;
    const std::uint64_t first = graph.first_number();
    const std::uint64_t end = std::min(origin + tiles.bands.size(), first + graph.local_count());
    for (std::uint64_t number = std::max(origin, first); number < end; ++number) {
      deliver(static_cast<Vertex>(number - first), combined[number - origin]);
    }
  }

  void pull_entry(std::uint32_t entry, const Message* sources, Message* combined,
                  Weight weight) const {
    Message& target = combined[Tiles::place_in_band(entry)];
    target = Combine::combine(target, along(rule_, sources[Tiles::place_in_column(entry)], weight));
  }

  void pull_dense_tiles(const EdgeBlock& block, std::uint32_t band_row, std::size_t column,
                        std::size_t end_column, Message* combined, auto weight_of) const {
    const std::uint32_t* const entries = block.neighbors;
    for (; column < end_column; ++column) {
      const Message* const sources = sent_.data() + (column << Tiles::kColumnBits);
      const std::size_t end = block.end(band_row + column);
#pragma GCC unroll 4
      for (std::size_t edge = block.begin(band_row + column); edge < end; ++edge) {
        pull_entry(entries[edge], sources, combined, weight_of(edge));
      }
    }
  }

  /// A second cursor runs ahead and fetches sources with the hint that they will not be used again,
  /// so that they do not push the band's sums out of the cache.
  void pull_sparse_tiles(const EdgeBlock& block, std::uint32_t band_row, std::size_t column,
                         std::size_t end_column, Message* combined, auto weight_of) const {
    const auto end_of = [&](std::size_t at) -> std::size_t { return block.end(band_row + at); };
    const auto sources_of = [&](std::size_t at) {
      return sent_.data() + (at << Tiles::kColumnBits);
    };
    const std::uint32_t* const entries = block.neighbors;
    const std::size_t last = end_of(end_column - 1);
    std::size_t column_ahead = column;
    for (std::size_t edge = block.begin(band_row + column); edge < last;) {
      const std::size_t lead = edge + kTileEdgesAhead < last ? kTileEdgesAhead : 0;
      while (end_of(column) <= edge) ++column;
      if (lead == 0) column_ahead = column;
      while (end_of(column_ahead) <= edge + lead) ++column_ahead;
      const Message* const sources = sources_of(column);
      const Message* const sources_ahead = sources_of(column_ahead);
      const std::size_t stop = std::min(end_of(column), end_of(column_ahead) - lead);
#pragma GCC unroll 4
      for (; edge < stop; ++edge) {
        prefetch<Access::kReadOnce>(sources_ahead + Tiles::place_in_column(entries[edge + lead]));
        pull_entry(entries[edge], sources, combined, weight_of(edge));
      }
    }
  }

  void pull_rows(const EdgeBlock& block, std::uint32_t first, std::uint32_t end, auto weight_of) {
    const Message* const sent = sent_.data();
    const bool cached = sent_.size() * sizeof(Message) <= kCachedBytes;
    const std::uint64_t prefetch_end = cached ? 0 : block.edge_count();
    for (std::uint32_t row = first; row < end; ++row) {
      if (!wants(rule_, Vertex{row})) continue;
      Message combined = Combine::identity();
      for (std::size_t edge = block.begin(row), last = block.end(row); edge < last; ++edge) {
        if (edge + kEdgesAhead < prefetch_end) {
          const auto* ahead =
              reinterpret_cast<const char*>(sent + block.neighbors[edge + kEdgesAhead]);
          for (std::size_t at = 0; at < sizeof(Message); at += kCacheLine) {
            prefetch(ahead + at);
          }
        }
        combined =
            Combine::combine(combined, along(rule_, sent[block.neighbors[edge]], weight_of(edge)));
      }
      deliver(Vertex{row}, combined);
    }
  }

  void pull_active(const Bitset& active, const EdgeBlock& block, std::uint32_t row,
                   std::uint32_t end, Frontier& woken) {
    for (; row < end; ++row) {
      if (!wants(rule_, Vertex{row})) continue;
      Message combined = Combine::identity();
      bool any = false;
      for (std::uint32_t edge = block.begin(row); edge < block.end(row); ++edge) {
        const std::uint32_t source = block.neighbors[edge];
        if (!active.test(source)) continue;
        combined = Combine::combine(combined, along(rule_, sent_[source], block.weight(edge)));
        any = true;
      }
      if (any && deliver(Vertex{row}, combined)) woken.add(Vertex{row});
    }
  }

  /// Where a row's search ends cannot be predicted. So all open rows take a few edges at a time,
  /// without a branch, and those that are done drop out between passes.
  void pull_lowest(const Ghosts& ghosts, const Bitset& active, const EdgeBlock& block,
                   std::uint32_t first, std::uint32_t end, Frontier& woken) {
    struct Search {
      std::uint32_t row;
      std::uint32_t edge;
      std::uint32_t last_edge;
    };
    struct Found {
      std::uint32_t row;
      std::uint32_t source;
    };
    std::array<Search, kRowGrain> open;
    std::array<Found, kRowGrain> found;
    std::size_t open_count = 0;
    std::size_t found_count = 0;
    for (std::uint32_t row = first; row < end; ++row) {
      open[open_count] = {row, block.begin(row), block.end(row) - 1};
      open_count += int{wants(rule_, Vertex{row})} & int{block.degree(row) > 0};
    }
    const std::uint32_t* const sources = block.neighbors;
    while (open_count > 0) {
      const std::size_t count = std::exchange(open_count, 0);
      for (std::size_t i = 0; i < count; ++i) {
        prefetch(sources + open[std::min(i + kRowsAhead, count - 1)].edge);
        const auto [row, edge, last_edge] = open[i];
        const std::uint32_t more = last_edge - edge;
        std::uint32_t hits = 0;
        for (std::uint32_t j = kEdgesAPass; j-- > 0;) {
          hits = 2 * hits + active.test(sources[edge + std::min(j, more)]);
        }
        found[found_count] = {row, edge + std::countr_zero(hits | 1U << kEdgesAPass)};
        found_count += hits != 0;
        open[open_count] = {row, edge + kEdgesAPass, last_edge};
        open_count += int{hits == 0} & int{more >= kEdgesAPass};
      }
    }
    for (std::size_t i = 0; i < found_count; ++i) {
      found[i].source = raw(ghosts.number(sources[found[i].source]));
    }
    for (const auto [row, source] : std::span(found.data(), found_count)) {
      if (deliver(Vertex{row}, VertexNumber{source})) woken.add(Vertex{row});
    }
  }

  bool deliver(Vertex to, const Message& message) {
    return wants(rule_, to, message) && rule_.receive(to, message);
  }

  VertexEngine& engine_;
  Rule& rule_;
  Buffer<Message> sent_;  // by slot
  PerThread<Workspace> spaces_;
};

}  // namespace graphbsp::detail
