#include "src/ppr/tally/vertex_table.hpp"

#include <bit>

namespace graphbsp::ppr {

void VertexTable::clear_cells(std::size_t entries) {
  const int bits = std::clamp(static_cast<int>(std::bit_width(entries * 2)), 4, 32);
  shift_ = 32 - bits;
  cells_.assign(std::size_t{1} << bits, kVacant);
}

void VertexTable::reset(std::size_t entries) {
  size_ = 0;
  vertices_.clear();
  clear_cells(entries);
  reserve(entries);
}

void VertexTable::reserve(std::size_t entries) {
  if (entries >= vertices_.size()) vertices_.resize(entries + 1);
  if (entries <= cells_.size() / 4 * 3) return;
  clear_cells(entries);
  for (std::uint32_t entry = 0; entry < size_; ++entry) {
    std::size_t place = vertices_[entry] * kMultiplier >> shift_;
    while (cells_[place] != kVacant) place = (place + 1) & (cells_.size() - 1);
    cells_[place] = make_cell(vertices_[entry], entry);
  }
}

void VertexTable::add(std::span<const std::uint32_t> vertices, std::uint32_t* entries) {
  for (std::size_t first = 0; first < vertices.size(); first += kBatch) {
    const auto vertex_at = [batch = vertices.data() + first](std::size_t i) { return batch[i]; };
    add_batch(std::min(kBatch, vertices.size() - first), vertex_at, entries + first);
  }
}

void VertexTable::find(std::span<const std::uint32_t> vertices, std::uint32_t* entries) const {
  std::array<std::uint32_t, kBatch> collided;
  const Cell* const cells = cells_.data();
  const std::size_t mask = cells_.size() - 1;
  const int shift = shift_;
  const std::uint32_t absent = size_;
  for (std::size_t first = 0; first < vertices.size(); first += kBatch) {
    const auto batch = vertices.subspan(first, std::min(kBatch, vertices.size() - first));
    std::size_t collisions = 0;
    const auto look = [&](std::uint32_t i, std::size_t distance) {
      const std::uint32_t vertex = batch[i];
      const Cell cell = cells[((vertex * kMultiplier >> shift) + distance) & mask];
      entries[first + i] = std::min(entry_in(cell), absent);
      collided[collisions] = i;
      collisions += (vertex_in(cell) != vertex) & (cell != kVacant);
    };
    for (std::size_t i = 0; beyond_cache() && i < batch.size(); ++i) {
      prefetch(cells + (batch[i] * kMultiplier >> shift));
    }
    for (std::size_t i = 0; i < batch.size(); ++i) look(i, 0);
    for (std::size_t distance = 1; collisions > 0; ++distance) {
      for (const std::uint32_t i : std::span(collided).first(std::exchange(collisions, 0))) {
        look(i, distance);
      }
    }
  }
}

}  // namespace graphbsp::ppr
