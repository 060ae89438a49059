// The best grade of message that this rank has sent to each vertex, its own or a ghost. A message
// of a worse grade is dropped at the sender (see GradesMessages in rule.hpp), which saves most of
// the traffic between ranks. At four bytes a vertex, the table also caches better than the
// program's own state.
//
// The table is direct-mapped, and may forget: that only lets a useless message through.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp::detail {

class BestGrades {
 public:
  /// None where vertices get too few messages for the table to pay.
  static std::uint64_t entries_for(const GraphFacts& facts, std::uint64_t ranks) {
    constexpr std::uint64_t kMinDegree = 6;
    constexpr std::uint64_t kEntriesPerOwned = 4;
    if (facts.vertices == 0 || facts.edges < kMinDegree * facts.vertices) return 0;
    return std::min(facts.vertices, std::bit_floor(kEntriesPerOwned * facts.vertices / ranks + 1));
  }

  static std::uint64_t bytes(const GraphFacts& facts, std::uint64_t ranks) {
    return entries_for(facts, ranks) * sizeof(std::uint32_t);
  }

  BestGrades() = default;
  /// Stays empty if memory is short.
  explicit BestGrades(const Graph& graph)
      : room_(memory::Grant::whole(bytes(graph.facts(), graph.comm().size()))) {
    if (room_.bytes() == 0) return;
    const std::uint64_t entries = entries_for(graph.facts(), graph.comm().size());
    index_mask_ = std::bit_ceil(entries) - 1;
    number_bits_ = std::bit_width(graph.facts().vertices - 1);
    tag_bits_ = number_bits_ - std::popcount(index_mask_);
    entries_.assign(entries, UINT32_MAX);
  }

  bool empty() const { return entries_.empty(); }
  void prefetch(std::uint32_t to) const { graphbsp::prefetch(&entries_[to & index_mask_]); }

  /// These two are safe from many threads.
  bool beaten(std::uint32_t to, std::uint32_t grade) {
    return (entry(to).load(std::memory_order_relaxed) ^ tag(to)) < grade >> tag_bits_;
  }
  void record(std::uint32_t to, std::uint32_t grade) {
    entry(to).store(tag(to) | grade >> tag_bits_, std::memory_order_relaxed);
  }

 private:
  /// As in a hardware cache, an entry's high bits are a tag: the bits of the vertex's number that
  /// are not in the index. Its other bits are the grade's most significant ones.
  std::atomic_ref<std::uint32_t> entry(std::uint32_t to) {
    return std::atomic_ref(entries_[to & index_mask_]);
  }
  std::uint32_t tag(std::uint32_t to) const { return (to & ~index_mask_) << (32 - number_bits_); }

  memory::Grant room_;
  Buffer<std::uint32_t> entries_;
  std::uint64_t index_mask_ = 0;
  std::uint64_t number_bits_ = 0;
  std::uint64_t tag_bits_ = 0;
};

}  // namespace graphbsp::detail
