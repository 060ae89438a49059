// Ways through the rows of an Adjacency that serve edges in memory and on disk alike.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/graph/adjacency.hpp"

namespace graphbsp {

/// Calls `visit(block, first_row, end_row)` on many threads, for ranges that cover all rows. Ranges
/// that run at once share no run of `grain` rows.
template <class Visit>
void for_each_row_range(const Adjacency& edges, std::size_t grain, Visit&& visit) {
  edges.for_each_block([&](const EdgeBlock& block) {
    const std::size_t origin = block.first_row / grain * grain;
    parallel_ranges(block.end_row - origin, grain, [&](std::size_t begin, std::size_t end) {
      visit(block, std::max<std::uint32_t>(origin + begin, block.first_row),
            static_cast<std::uint32_t>(origin + end));
    });
  });
}

/// Whether rows can be looked up in any order at no cost.
inline bool has_random_access(const Adjacency& edges) {
  return edges.residence() == Residence::kMemory && edges.blocks().size() == 1;
}

/// Calls `visit(block, begin, end)` for runs of [0, count), where the block holds the rows
/// `row_at(begin)` to `row_at(end - 1)`. Without random access, rows must rise. Only the
/// stretches of a file that hold such rows are read.
template <class RowAt, class Visit>
void for_each_stretch(const Adjacency& edges, std::size_t count, RowAt&& row_at, BlockSpace& space,
                      Visit&& visit) {
  if (has_random_access(edges)) return visit(edges.block(0, space), std::size_t{0}, count);
  constexpr std::uint32_t kGapEdges = 2048;  // cheaper to read than to skip
  const std::uint32_t* const offsets = edges.arrays().offsets.data();
  for (std::size_t begin = 0, end = 0; begin < count; begin = end) {
    const std::uint32_t first = row_at(begin);
    const std::size_t block = edges.blocks().find(first);
    std::uint32_t last = first;
    while (++end < count) {
      const std::uint32_t row = row_at(end);
      if (row >= edges.blocks().end(block) || offsets[row] - offsets[last + 1] > kGapEdges ||
          offsets[row + 1] - offsets[first] > Adjacency::kStretchEdges) {
        break;
      }
      last = row;
    }
    const EdgeBlock stretch = edges.rows(first, last + 1, space);
    // A long stretch near a block's start foretells a scan.
    const bool scanning = stretch.edge_count() > kGapEdges &&
                          offsets[first] - offsets[edges.blocks().begin(block)] <= kGapEdges;
    if (scanning && block + 1 < edges.blocks().size()) edges.read_ahead(block + 1);
    visit(stretch, begin, end);
  }
}

/// Calls `kernel(weight_of)` once, with the cheapest function from an edge to its weight.
template <bool kNeeded = true, class Kernel>
void with_weights(const EdgeBlock& block, Kernel&& kernel) {
  if constexpr (kNeeded) {
    if (const float* narrow = block.narrow_weights) {
      return kernel([narrow](std::size_t edge) -> Weight { return narrow[edge]; });
    }
    if (const double* wide = block.wide_weights) {
      return kernel([wide](std::size_t edge) { return wide[edge]; });
    }
  }
  kernel([](std::size_t) { return Weight{1}; });
}

}  // namespace graphbsp
