// What a walker needs at a vertex, side by side: where its edges begin, and what is recorded there.
// That makes two random reads a hop instead of three.
#pragma once

#include <cstdint>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/walk/walks.hpp"

namespace graphbsp::path {

class Stops {
 public:
  struct Stop {
    std::uint32_t offset;  // as in the adjacency
    std::uint32_t low;     // of the recorded value
  };

  Stops(const Adjacency& edges, const WalkRules& rules)
      : stops_(edges.row_count() + std::size_t{1}) {
    const PhaseScope preparing(Phase::kPrepare);
    for (std::uint32_t row = 0; row < edges.row_count(); ++row) {
      const auto value = static_cast<std::uint64_t>(rules.record(Vertex{row}));
      stops_[row] = {edges.arrays().offsets[row], static_cast<std::uint32_t>(value)};
      if (value >> 32 == 0) continue;
      if (high_.empty()) high_.assign(edges.row_count(), 0);
      high_[row] = value >> 32;
    }
    stops_.back() = {edges.arrays().offsets.back(), 0};
  }

  static Footprint footprint(const GraphShare& share) {
    return {share.vertices * (sizeof(Stop) + (share.wide_ids ? sizeof(std::uint32_t) : 0))};
  }

  /// To be copied into hot loops. A stop is read once, and should not push the rows out of the
  /// cache.
  struct View {
    const Stop* stops;
    const std::uint32_t* high;  // null where all values fit 32 bits

    void prefetch_row(std::uint32_t row) const {
      prefetch<Access::kReadOnce>(stops + row);
      prefetch<Access::kReadOnce>(stops + row + 1);
      if (high != nullptr) prefetch(high + row);
    }
    std::uint32_t degree(std::uint32_t row) const {
      return stops[row + 1].offset - stops[row].offset;
    }
    VertexId value(std::uint32_t row) const {
      return static_cast<VertexId>((high != nullptr ? std::uint64_t{high[row]} << 32 : 0) |
                                   stops[row].low);
    }
  };
  View view() const { return {stops_.data(), high_.data()}; }
  bool has_wide_values() const { return !high_.empty(); }

 private:
  Buffer<Stop> stops_;
  Buffer<std::uint32_t> high_;
};

}  // namespace graphbsp::path
