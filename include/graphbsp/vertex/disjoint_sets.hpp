// Union-find, within a rank and across ranks. In both, a set's root is its lowest member.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <utility>

#include "graphbsp/checkpoint/state.hpp"
#include "graphbsp/core/prefetch.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

/// Safe from many threads.
class LocalSets {
 public:
  explicit LocalSets(std::uint32_t count) : parent_(count) {
    parallel_ranges(count, kVertexGrain, [&](std::uint32_t begin, std::uint32_t end) {
      for (std::uint32_t member = begin; member < end; ++member) parent_[member] = member;
    });
  }

  std::uint32_t find(std::uint32_t member) {
    for (std::uint32_t above = parent(member);;) {
      const std::uint32_t next = parent(above);
      if (next == above) return above;
      std::atomic_ref(parent_[member]).store(next, std::memory_order_relaxed);
      member = std::exchange(above, next);
    }
  }

  void join(std::uint32_t a, std::uint32_t b) {
    for (;;) {
      a = find(a);
      b = find(b);
      if (a == b) return;
      std::uint32_t higher = std::max(a, b);
      std::atomic_ref above(parent_[higher]);
      if (above.compare_exchange_weak(higher, std::min(a, b), std::memory_order_relaxed)) return;
    }
  }

  /// Quicker than `join`, for a member that is alone and that no other thread touches, and a root
  /// that is not above it.
  void attach(std::uint32_t member, std::uint32_t root) { parent_[member] = root; }

  void prefetch(std::uint32_t member) const { graphbsp::prefetch(&parent_[member]); }

 private:
  std::uint32_t parent(std::uint32_t member) {
    return std::atomic_ref(parent_[member]).load(std::memory_order_relaxed);
  }

  Buffer<std::uint32_t> parent_;
};

/// Sets of vertices, joined by hooking roots and jumping pointers. The work depends on the number
/// of joins, not on the size of the graph.
class GlobalSets {
 public:
  explicit GlobalSets(const Graph& graph);

  /// `joins` is the number that a rank asks for.
  static Footprint footprint(const GraphShare& share, std::uint64_t joins);

  /// Takes effect in later steps. For one thread at a time.
  void join(VertexNumber a, VertexNumber b);
  /// Collective. Returns whether another step is needed.
  bool step();
  /// Collective, after the last step. Gives every vertex the lowest value in its set.
  void lower_to_minimum(VertexArray<VertexId>& values);

  /// Joins that have not taken effect are not saved: ask for them again.
  void keep_in(State& state);

 private:
  Buffer<VertexNumber> parents_of_hooked() const;
  void jump();
  void move_joins_to_roots();

  const Graph& graph_;
  VertexArray<VertexNumber> parent_;
  Buffer<Vertex> hooked_;        // the vertices that are no roots
  Buffer<std::uint64_t> joins_;  // higher << 32 | lower
};

}  // namespace graphbsp
