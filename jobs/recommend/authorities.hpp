// Numbers the distinct targets of a circle's edges from 0.
#pragma once

#include <algorithm>
#include <span>

#include "src/ppr/tally/vertex_table.hpp"

namespace graphbsp {

class Authorities {
 public:
  /// Empties it, for so many edges into a graph of so many vertices.
  void reset(std::size_t edges, std::size_t vertices) {
    // Hubs' sorted edges sweep a table by vertex in order, where hashing would miss the cache.
    constexpr std::size_t kVerticesPerEdge = 8;
    const bool dense = edges * kVerticesPerEdge >= vertices;
    by_vertex_.assign(dense ? vertices : 0, kAbsent);
    vertices_.resize(dense ? std::min(edges, vertices) + 1 : 0);
    size_ = 0;
    if (!dense) hashed_.reset(edges);
  }

  /// Gives each target its entry, a new one where need be.
  void add(std::span<const std::uint32_t> targets, std::uint32_t* entries) {
    if (by_vertex_.empty()) return add_hashed(targets, entries);
    std::uint32_t size = size_;
    for (const std::uint32_t target : targets) {
      const std::uint32_t entry = *entries++ = std::min(by_vertex_[target], size);
      by_vertex_[target] = entry;
      vertices_[size] = target;
      size += entry == size;
    }
    size_ = size;
  }

  /// Gives each vertex's entry, or `size()` for one that is absent.
  void find(std::span<const std::uint32_t> vertices, std::uint32_t* entries) const {
    if (by_vertex_.empty()) return hashed_.find(vertices, entries);
    for (const std::uint32_t vertex : vertices) *entries++ = std::min(by_vertex_[vertex], size_);
  }

  std::uint32_t size() const { return size_; }
  std::uint32_t vertex(std::uint32_t entry) const {
    return by_vertex_.empty() ? raw(hashed_.vertex(entry)) : vertices_[entry];
  }

 private:
  static constexpr std::uint32_t kAbsent = UINT32_MAX;

  void add_hashed(std::span<const std::uint32_t> targets, std::uint32_t* entries) {
    hashed_.add(targets, entries);
    size_ = hashed_.size();
  }

  std::uint32_t size_ = 0;
  Buffer<std::uint32_t> by_vertex_;  // empty where hashing serves
  Buffer<std::uint32_t> vertices_;
  ppr::VertexTable hashed_;
};

}  // namespace graphbsp
