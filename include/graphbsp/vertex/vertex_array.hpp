// A value, or a bit, for each vertex that this rank owns.
#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// Enough light work to be worth handing to a thread.
inline constexpr std::size_t kVertexGrain = 16384;

/// Calls `visit(vertex)` for each of this rank's vertices, on many threads.
template <class Visit>
void for_each_vertex(const Graph& graph, Visit&& visit) {
  parallel_ranges(graph.local_count(), kVertexGrain, [&](std::uint32_t begin, std::uint32_t end) {
    for (std::uint32_t slot = begin; slot < end; ++slot) visit(Vertex{slot});
  });
}

template <class T>
class VertexArray {
 public:
  VertexArray() = default;
  /// With no values yet.
  explicit VertexArray(const Graph& graph) : values_(graph.local_count()) {}
  VertexArray(const Graph& graph, const T& value) : VertexArray(graph) {
    for_each_vertex(graph, [&, value](Vertex vertex) { (*this)[vertex] = value; });
  }

  static Footprint footprint(const GraphShare& share) { return {share.vertices * sizeof(T)}; }

  T& operator[](Vertex vertex) { return values_[raw(vertex)]; }
  const T& operator[](Vertex vertex) const { return values_[raw(vertex)]; }
  bool empty() const { return values_.empty(); }
  T* data() { return values_.data(); }
  const T* data() const { return values_.data(); }
  std::span<T> span() { return values_.span(); }
  std::span<const T> span() const { return values_.span(); }

 private:
  Buffer<T> values_;
};

/// The array of `value_of(vertex)`.
template <class ValueOf>
auto map_vertices(const Graph& graph, ValueOf&& value_of) {
  VertexArray<std::invoke_result_t<ValueOf, Vertex>> values(graph);
  for_each_vertex(graph, [&](Vertex vertex) { values[vertex] = value_of(vertex); });
  return values;
}

/// Threads may change it at once only if they keep to separate runs of 64 bits.
class Bitset {
 public:
  Bitset() = default;
  explicit Bitset(std::size_t bits) : words_(words_for(bits), 0) {}
  static constexpr std::size_t words_for(std::size_t bits) { return (bits + 63) / 64; }

  bool test(std::size_t bit) const { return (words_[bit / 64] >> bit % 64 & 1) != 0; }
  void set(std::size_t bit) { words_[bit / 64] |= std::uint64_t{1} << bit % 64; }
  void reset(std::size_t bit) { words_[bit / 64] &= ~(std::uint64_t{1} << bit % 64); }
  void set_if(std::size_t bit, bool condition) {
    words_[bit / 64] |= std::uint64_t{condition} << bit % 64;
  }
  /// These two are safe from any threads.
  bool test_shared(std::size_t bit) {
    return (std::atomic_ref(words_[bit / 64]).load(std::memory_order_relaxed) >> bit % 64 & 1) != 0;
  }
  void set_shared(std::size_t bit) {
    std::atomic_ref(words_[bit / 64])
        .fetch_or(std::uint64_t{1} << bit % 64, std::memory_order_relaxed);
  }
  void clear() { std::fill(words_.begin(), words_.end(), 0); }
  std::span<std::uint64_t> words() { return words_.span(); }
  std::span<const std::uint64_t> words() const { return words_.span(); }

  /// Calls `visit(bit)` for the bits that are set, in rising order.
  template <class Visit>
  void for_each(Visit&& visit, std::size_t first_word = 0, std::size_t end_word = SIZE_MAX) const {
    for (std::size_t word = first_word; word < std::min(end_word, words_.size()); ++word) {
      for (std::uint64_t rest = words_[word]; rest != 0; rest &= rest - 1) {
        visit(static_cast<std::uint32_t>(word * 64 + std::countr_zero(rest)));
      }
    }
  }

 private:
  Buffer<std::uint64_t> words_;
};

}  // namespace graphbsp
