// Applies an edge rule from the targets' side: each reads what its in-neighbours send, in the
// order of their internal numbers. Programs use it through Spread.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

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

  void from_all() {
    // A wider message is better summed in registers than loaded and stored for each edge.
    if constexpr (sizeof(Message) <= sizeof(double)) {
      const Tiles& tiles = engine_.tiles(UsesWeights<Rule>);
      share(tiles.ghosts);
      parallel_for(tiles.bands, [&](std::size_t band) { pull_band(tiles, band); });
    } else {
      const Neighbors in = engine_.neighbors(Direction::kIn, UsesWeights<Rule>);
      share(in.ghosts);
      for_each_row_range(in.rows, kWideGrain, [&](const EdgeBlock& block, auto first, auto end) {
        with_weights<UsesWeights<Rule>>(
            block, [&](auto weight_of) { pull_rows(block, first, end, weight_of); });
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
      pull_active(in.ghosts, active, block, first, end, frontier);
    });
  }

 private:
  static constexpr std::size_t kRowGrain = 2048;
  static constexpr std::size_t kWideGrain = 256;
  static constexpr std::size_t kRowsAhead = 16;
  static constexpr std::uint32_t kEdgesAhead = 16;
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
    const std::uint32_t first = band << tiles.band_bits;
    const std::uint32_t count =
        std::min(engine_.graph().local_count() - first, 1U << tiles.band_bits);
    Workspace& space = spaces_.mine();
    space.combined.assign(count, Combine::identity());
    Message* const combined = space.combined.data();
    const auto row_at = [&](std::uint32_t column) { return band * tiles.columns + column; };
    const auto pull_tiles = [&](const EdgeBlock& block, std::size_t begin, std::size_t end) {
      with_weights<UsesWeights<Rule>>(block, [&](auto weight_of) {
        for (std::size_t column = begin; column < end; ++column) {
          const Message* const sources = sent_.data() + (column << Tiles::kColumnBits);
          const std::uint32_t last = block.end(row_at(column));
          for (std::size_t edge = block.begin(row_at(column)); edge < last; ++edge) {
            const std::uint32_t ends = block.neighbors[edge];
            Message& target = combined[ends & 0xFFFF];
            target = Combine::combine(target, along(rule_, sources[ends >> 16], weight_of(edge)));
          }
        }
      });
    };
    for_each_stretch(tiles.rows, tiles.columns, row_at, space.edges, pull_tiles);
    for (std::uint32_t i = 0; i < count; ++i) deliver(Vertex{first + i}, combined[i]);
  }

  void pull_rows(const EdgeBlock& block, std::uint32_t first, std::uint32_t end, auto weight_of) {
    const Message* const sent = sent_.data();
    const bool cached = sent_.size() * sizeof(Message) <= kCachedBytes;
    const std::uint64_t prefetch_end = cached ? 0 : block.edge_count();
    for (std::uint32_t row = first; row < end; ++row) {
      Message combined = Combine::identity();
      for (std::size_t edge = block.begin(row), last = block.end(row); edge < last; ++edge) {
        if (edge + kEdgesAhead < prefetch_end) {
          const auto* ahead =
              reinterpret_cast<const char*>(sent + block.neighbors[edge + kEdgesAhead]);
          for (std::size_t at = 0; at < sizeof(Message); at += kCacheLine) {
            __builtin_prefetch(ahead + at);
          }
        }
        combined =
            Combine::combine(combined, along(rule_, sent[block.neighbors[edge]], weight_of(edge)));
      }
      deliver(Vertex{row}, combined);
    }
  }

  void pull_active(const Ghosts& ghosts, const Bitset& active, const EdgeBlock& block,
                   std::uint32_t first, std::uint32_t end, Frontier& woken) {
    // Listing the rows first makes their addresses known in time to prefetch them.
    std::array<std::uint32_t, kRowGrain> rows;
    std::size_t count = 0;
    for (std::uint32_t row = first; row < end; ++row) {
      rows[count] = row;
      count +=
          static_cast<int>(wants(rule_, Vertex{row})) & static_cast<int>(block.degree(row) > 0);
    }
    const auto is_active = [&](std::uint32_t slot) { return active.test(slot); };
    for (std::size_t i = 0; i < count; ++i) {
      __builtin_prefetch(block.neighbors + block.begin(rows[std::min(i + kRowsAhead, count - 1)]));
      const std::span<const std::uint32_t> sources = block.neighbors_of(rows[i]);
      auto source = std::find_if(sources.begin(), sources.end(), is_active);
      if (source == sources.end()) continue;
      Message combined = Combine::identity();
      if constexpr (SendsOwnNumber<Rule>) {
        combined = ghosts.number(*source);
      } else {
        for (; source != sources.end(); ++source) {
          if (!is_active(*source)) continue;
          const Weight weight = block.weight(&*source - block.neighbors);
          combined = Combine::combine(combined, along(rule_, sent_[*source], weight));
        }
      }
      if (deliver(Vertex{rows[i]}, combined)) woken.add(Vertex{rows[i]});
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
