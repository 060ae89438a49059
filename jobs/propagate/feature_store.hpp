// The features of this rank's vertices, in batches of columns, in memory or in scratch.
#pragma once

#include <cstdint>
#include <span>

#include "graphbsp/core/lanes.hpp"
#include "graphbsp/io/matrix_file.hpp"
#include "graphbsp/vertex/spare_room.hpp"
#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp::propagate {

/// A vertex's values in one batch fill a cache line, so an edge costs one random read.
inline constexpr std::size_t kBatchColumns = kCacheLine / sizeof(float);
using BatchValues = Lanes<float, kBatchColumns>;

constexpr std::uint64_t batches_for(std::uint64_t columns) {
  return (columns + kBatchColumns - 1) / kBatchColumns;
}

/// Within a batch, vertices lie in the order of their ids. That is the order of the user's file and
/// of the result, so scratch is read and written in long runs.
class FeatureStore {
 public:
  static Footprint footprint(const GraphShare& share, std::uint64_t columns);

  /// Collective. Reads the whole matrix, once. The last batch is padded with zeros.
  FeatureStore(const Graph& graph, const MatrixFile& matrix);

  std::uint64_t batch_count() const { return batches_for(columns_); }
  /// `spare` is overwritten.
  void get(std::uint64_t batch, VertexArray<BatchValues>& values, Buffer<BatchValues>& spare) const;
  void put(std::uint64_t batch, const BatchValues* values, Buffer<BatchValues>& spare);
  /// Whole rows, of vertices that are next to each other by id.
  void get_rows(std::span<const Vertex> vertices, float* rows) const;

 private:
  std::size_t width_of(std::uint64_t batch) const {
    return std::min(kBatchColumns, columns_ - batch * kBatchColumns);
  }

  const Graph& graph_;
  std::uint64_t columns_;
  VertexArray<std::uint32_t> place_;  // within a batch
  SpareRoom room_;
  StoredArray<BatchValues> values_;
};

}  // namespace graphbsp::propagate
