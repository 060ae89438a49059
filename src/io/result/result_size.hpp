// How large a result will be, and what writing it takes.
#pragma once

#include <cstdint>

#include "graphbsp/graph/share.hpp"
#include "graphbsp/io/destination.hpp"

namespace graphbsp {

/// Text depends on the values, so only its bounds are known before the run.
struct ResultSize {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
};

/// For a result whose datasets have `dataset_bytes` in HDF5. `per_vertex` if it has a row for each
/// vertex.
ResultSize result_size(const GraphSizes& graph, std::uint64_t dataset_bytes, ResultFormat format,
                       bool per_vertex);

/// Padding every name to the longest lets all ranks write at once, but a few long names among
/// millions would multiply the file. Past this size they are stored with varying lengths.
constexpr std::uint64_t most_padded_bytes(std::uint64_t names, std::uint64_t text_bytes) {
  constexpr std::uint64_t kOverheadPerName = 48;  // that of HDF5's strings of varying length
  return 2 * (text_bytes + kOverheadPerName * names) + kMiB;
}

/// The vertices that a rank sorts and writes in one round of a per-vertex result: enough to spread
/// a round's visit to every shard, and few enough to stay in the cache.
inline constexpr std::uint64_t kMostRoundVertices = 1 << 18;
/// A round's bounds come from a sample of the ids, so allow for twice the vertices intended.
constexpr std::uint64_t round_bytes_per_vertex(std::uint64_t row_bytes) {
  return 2 * (48 + row_bytes);
}

/// Of writing such a result.
Footprint writing_footprint(const GraphShare& share, std::uint64_t dataset_bytes,
                            ResultFormat format, bool per_vertex);

}  // namespace graphbsp
