// Numbers the distinct vertices of a stream from 0, in a hash table.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/prefetch.hpp"

namespace graphbsp::ppr {

/// A vertex's number here is its entry. The calls take whole batches: a first probe without
/// branches settles most vertices, and only those that collide are probed further.
class VertexTable {
 public:
  static constexpr std::size_t kBatch = 512;

  /// Empties it, with room for `entries`.
  void reset(std::size_t entries);
  void reserve(std::size_t entries);

  /// Gives each `vertex_at(i)` below `count`, at most kBatch, its entry. There must be room for
  /// every new one.
  template <class VertexAt>
  void add_batch(std::size_t count, VertexAt vertex_at, std::uint32_t* entries);
  /// The same for any number of vertices.
  void add(std::span<const std::uint32_t> vertices, std::uint32_t* entries);
  /// Gives each vertex's entry, or `size()` for one that is absent.
  void find(std::span<const std::uint32_t> vertices, std::uint32_t* entries) const;

  std::uint32_t size() const { return size_; }
  /// Whether reads of the table are worth prefetching.
  bool beyond_cache() const { return cells_.size() * sizeof(Cell) > 512 * kKiB; }
  VertexNumber vertex(std::uint32_t entry) const { return VertexNumber{vertices_[entry]}; }

 private:
  /// The vertex in the high half and its entry in the low one, so that one store claims it.
  using Cell = std::uint64_t;
  static constexpr Cell kVacant = UINT64_MAX;
  static constexpr std::uint32_t kMultiplier = 0x9E3779B1;  // 2^32 over the golden ratio

  static Cell make_cell(std::uint32_t vertex, std::uint32_t entry) {
    return Cell{vertex} << 32 | entry;
  }
  static std::uint32_t vertex_in(Cell cell) { return cell >> 32; }
  static std::uint32_t entry_in(Cell cell) { return static_cast<std::uint32_t>(cell); }
  void clear_cells(std::size_t entries);

  Buffer<Cell> cells_;
  int shift_ = 0;
  std::uint32_t size_ = 0;
  Buffer<std::uint32_t> vertices_;  // by entry
};

template <class VertexAt>
void VertexTable::add_batch(std::size_t count, VertexAt vertex_at, std::uint32_t* entries) {
  std::array<std::uint32_t, kBatch> collided;
  Cell* const cells = cells_.data();
  const std::size_t mask = cells_.size() - 1;
  const int shift = shift_;
  std::uint32_t size = size_;
  std::size_t collisions = 0;
  const auto claim = [&](std::uint32_t i, std::size_t distance) {
    const std::uint32_t vertex = vertex_at(i);
    Cell& cell = cells[((vertex * kMultiplier >> shift) + distance) & mask];
    const Cell if_vacant = -static_cast<Cell>(cell == kVacant);  // all ones, or 0
    const Cell claimed = cell & (make_cell(vertex, size) | ~if_vacant);
    cell = claimed;
    size -= if_vacant;
    entries[i] = entry_in(claimed);
    collided[collisions] = i;
    collisions += vertex_in(claimed) != vertex;
  };
  for (std::size_t i = 0; beyond_cache() && i < count; ++i) {
    prefetch<Access::kWrite>(cells + (vertex_at(i) * kMultiplier >> shift));
  }
  for (std::size_t i = 0; i < count; ++i) claim(i, 0);
  for (std::size_t distance = 1; collisions > 0; ++distance) {
    for (const std::uint32_t i : std::span(collided).first(std::exchange(collisions, 0))) {
      claim(i, distance);
    }
  }
  std::uint32_t* const vertices = vertices_.data();
  for (std::size_t i = 0; i < count; ++i) vertices[entries[i]] = vertex_at(i);
  size_ = size;
}

}  // namespace graphbsp::ppr
