#include "graphbsp/graph/adjacency.hpp"

#include <algorithm>
#include <utility>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/prefetch.hpp"

namespace graphbsp {
namespace {

/// Large enough for a disk's full speed, and small enough to be worked on while still in the cache.
constexpr std::uint64_t kDiskBlockEdges = 1 << 19;
/// Even few edges are cut into blocks, so that idle ones can be skipped.
constexpr std::uint64_t kMinDiskBlocks = 8;

/// Up to here, a score divided by a total neither overflows nor loses digits.
constexpr Weight kLargestTotal = 1e280;
constexpr Weight kSmallestTotal = 1e-307;

template <class T>
const T* view_if_present(const StoredArray<T>& array, std::uint64_t first, std::size_t count,
                         Buffer<T>& spare) {
  return array.empty() ? nullptr : array.view(first, count, spare).data();
}

}  // namespace

Weight checked_total(Weight total) {
  if (total > kLargestTotal || (total > 0 && total < kSmallestTotal)) {
    throw bad_input("a vertex's weights sum to {}, outside {} to {}: rescale the weights", total,
                    kSmallestTotal, kLargestTotal);
  }
  return total;
}

Adjacency::Adjacency(Arrays arrays) : arrays_(std::move(arrays)), first_edge_{0} {
  const std::uint64_t block_edges = residence() == Residence::kMemory
                                        ? UINT32_MAX
                                        : std::min(kDiskBlockEdges, edge_count() / kMinDiskBlocks);
  std::vector<std::uint32_t> bounds{0};
  if (edge_count() > block_edges) {
    std::uint64_t filled = 0;
    for (std::uint32_t row = 0; row < row_count(); ++row) {
      if (filled > 0 && filled + degree(row) > block_edges) {
        bounds.push_back(row);
        first_edge_.push_back(first_edge_.back() + std::exchange(filled, 0));
      }
      filled += degree(row);
    }
  }
  bounds.push_back(row_count());
  first_edge_.push_back(edge_count());
  blocks_ = RangeIndex(std::move(bounds));
}

Footprint Adjacency::footprint(std::uint64_t rows, std::uint64_t edges, WeightWidth weights) {
  return {.fixed_bytes = rows * sizeof(std::uint32_t),
          .edge_bytes = edges * (sizeof(std::uint32_t) + raw(weights))};
}

std::uint64_t Adjacency::edges_being_read(std::uint64_t edges, std::uint64_t hub_edges) {
  // A row is always read whole, and a thread's buffer stays as large as the longest row that it has
  // read.
  return std::min(kDiskBlockEdges, edges / kMinDiskBlocks) +
         thread_count() * std::max(hub_edges, std::min(kStretchEdges, edges));
}

EdgeBlock Adjacency::fetch(std::uint32_t first_row, std::uint32_t end_row, std::uint64_t first_edge,
                           BlockSpace& space) const {
  EdgeBlock block =
      edges_from(first_edge, arrays_.offsets[end_row] - arrays_.offsets[first_row], space);
  block.first_row = first_row;
  block.end_row = end_row;
  return block;
}

EdgeBlock Adjacency::edges_from(std::uint64_t first_edge, std::size_t count,
                                BlockSpace& space) const {
  return {0,
          0,
          first_edge,
          arrays_.offsets.data(),
          view_if_present(arrays_.neighbors, first_edge, count, space.neighbors),
          view_if_present(arrays_.narrow_weights, first_edge, count, space.narrow_weights),
          view_if_present(arrays_.wide_weights, first_edge, count, space.wide_weights)};
}

EdgeBlock Adjacency::block(std::size_t index, BlockSpace& space) const {
  return fetch(blocks_.begin(index), blocks_.end(index), first_edge_[index], space);
}

EdgeBlock Adjacency::rows(std::uint32_t first, std::uint32_t end, BlockSpace& space) const {
  const std::uint64_t base = first_edge_[blocks_.find(first)];
  return fetch(first, end, base + (arrays_.offsets[first] - static_cast<std::uint32_t>(base)),
               space);
}

void Adjacency::prefetch_row(std::uint32_t row) const {
  BlockSpace unused;
  if (residence() == Residence::kMemory) prefetch(this->row(row, unused).neighbors);
}

void Adjacency::read_ahead(std::size_t index) const {
  const std::uint64_t first = first_edge_[index];
  const std::size_t count = first_edge_[index + 1] - first;
  arrays_.neighbors.read_ahead(first, count);
  arrays_.narrow_weights.read_ahead(first, count);
  arrays_.wide_weights.read_ahead(first, count);
}

}  // namespace graphbsp
