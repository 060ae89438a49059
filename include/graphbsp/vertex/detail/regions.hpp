// Ranges of slots, one for each thread, for steps that are too small to share out edge by edge.
//
// On a road network nearly all steps are that small. But its edges stay close, so a thread can keep
// to one region, as a rank does, and its vertices then stay in its core's cache.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <span>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp::detail {

class Regions {
 public:
  /// Regions pay for steps of these many senders.
  static constexpr std::size_t kMinSenders = 48;
  static constexpr std::size_t kMaxSenders = 8192;

  /// There is only one where more would not pay.
  explicit Regions(const Graph& graph) : slots_(graph.local_count()) {
    if (graph.comm().size() == 1 && has_random_access(graph.out_edges()) &&
        graph.facts().far_per_mille <= kMaxFarPerMille) {
      count_ = std::min<std::size_t>(thread_count(), kMaxCount);
    }
    width_ = (slots_ / count_ / kLineSlots + 1) * kLineSlots;
  }

  std::size_t count() const { return count_; }
  std::uint32_t begin(std::size_t region) const { return std::min(region * width_, slots_); }
  std::uint32_t end(std::size_t region) const { return begin(region + 1); }
  std::size_t of(std::uint32_t slot) const { return count_ == 1 ? 0 : slot / width_; }

  /// Whether the next step of a Frontier or Buckets has the right size, and each of the set's
  /// `parts` has only its own region's vertices.
  template <class Set>
  bool suit(const Set& set, std::size_t parts) const {
    if (count_ == 1) return false;
    std::size_t senders = 0;
    for (std::size_t part = 0; part < parts; ++part) {
      const std::optional<std::span<const Vertex>> waiting = set.waiting_in(part);
      if (!waiting) return false;
      senders += waiting->size();
      if (senders > kMaxSenders) return false;
      const std::uint32_t first = begin(part);
      const std::uint32_t size = end(part) - first;
      std::uint32_t strays = 0;
      for (const Vertex vertex : *waiting) strays += raw(vertex) - first >= size;
      if (strays > 0) return false;
    }
    return senders >= kMinSenders;
  }

  /// Calls `work(region)` for each, on many threads. A thread gets the same one as before, if that
  /// is still free.
  template <class Work>
  void for_each(Work&& work) const {
    std::array<std::atomic<bool>, kMaxCount> claimed{};
    parallel_for(count_, [&](std::size_t) {
      std::size_t region = thread_index() % count_;
      while (claimed[region].exchange(true)) region = (region + 1) % count_;
      work(region);
    });
  }

 private:
  /// With more edges that leave their block of ids, too many messages would cross between regions.
  static constexpr std::uint32_t kMaxFarPerMille = 250;
  /// A step has too little work for more threads.
  static constexpr std::size_t kMaxCount = 4;
  /// A region is whole cache lines of a Bitset.
  static constexpr std::size_t kLineSlots = 8 * kCacheLine;

  std::size_t slots_;
  std::size_t count_ = 1;
  std::size_t width_;
};

}  // namespace graphbsp::detail
