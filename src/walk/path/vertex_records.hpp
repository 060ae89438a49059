// What a walker needs at a vertex, side by side: where its edges begin, and what is recorded there.
// That makes two random reads a hop instead of three.
#pragma once

#include <cstdint>
#include <mutex>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/walk/walks.hpp"

namespace graphbsp::path {

class VertexRecords {
 public:
  struct VertexRecord {
    std::uint32_t offset;  // as in the adjacency
    std::uint32_t low;     // of the recorded value
  };

  VertexRecords(const Adjacency& edges, const WalkRules& rules)
      : records_(edges.row_count() + std::size_t{1}) {
    const PhaseScope preparing(Phase::kPrepare);
    constexpr std::size_t kGrain = 1 << 16;
    std::mutex widening;
    parallel_ranges(edges.row_count(), kGrain, [&](std::uint32_t row, std::uint32_t end) {
      for (std::uint32_t* high = nullptr; row < end; ++row) {
        const auto value = static_cast<std::uint64_t>(rules.record(Vertex{row}));
        records_[row] = {edges.arrays().offsets[row], static_cast<std::uint32_t>(value)};
        if (value >> 32 == 0) continue;
        if (high == nullptr) {
          const std::lock_guard lock(widening);
          if (high_.empty()) high_.assign(edges.row_count(), 0);
          high = high_.data();
        }
        high[row] = value >> 32;
      }
    });
    records_.back() = {edges.arrays().offsets.back(), 0};
  }

  static Footprint footprint(const GraphShare& share) {
    return {share.vertices * (sizeof(VertexRecord) + (share.wide_ids ? sizeof(std::uint32_t) : 0))};
  }

  /// To be copied into hot loops. A record is read once, and should not push the rows out of the
  /// cache.
  struct View {
    const VertexRecord* records;
    const std::uint32_t* high;  // null where all values fit 32 bits

    void prefetch_row(std::uint32_t row) const {
      prefetch<Access::kReadOnce>(records + row);
      prefetch<Access::kReadOnce>(records + row + 1);
      if (high != nullptr) prefetch(high + row);
    }
    std::uint32_t degree(std::uint32_t row) const {
      return records[row + 1].offset - records[row].offset;
    }
    VertexId value(std::uint32_t row) const {
      return static_cast<VertexId>((high != nullptr ? std::uint64_t{high[row]} << 32 : 0) |
                                   records[row].low);
    }
  };
  View view() const { return {records_.data(), high_.data()}; }
  bool has_wide_values() const { return !high_.empty(); }

 private:
  Buffer<VertexRecord> records_;
  Buffer<std::uint32_t> high_;
};

}  // namespace graphbsp::path
