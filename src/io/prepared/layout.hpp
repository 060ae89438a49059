// The prepared graph's file, version 1; docs/input.md describes it. Users keep these files, so
// nothing here may change without a new version. Datasets may be added, if a reader can do without.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/graph/names.hpp"
#include "graphbsp/io/input_report.hpp"
#include "src/io/hdf5.hpp"

namespace graphbsp::prepared {

inline constexpr std::int64_t kVersion = 1;

/// The datasets. Those after kChecksums have the in-edges, and a file has all of them or none. Each
/// of the two groups ends in a checksum for each of its other datasets.
enum Section {
  kFacts,
  kNotes,
  kShardTable,
  kStarts,
  kVertex,
  kDegree,
  kTarget,
  kWeight,
  kNameText,
  kChecksums,
  kInShards,
  kInDegree,
  kInSource,
  kInWeight,
  kInChecksums
};
using Checksums = std::array<std::uint64_t, kInChecksums>;  // by section

/// The part of all checksums that kChecksums or kInChecksums holds.
inline std::span<std::uint64_t> stored_in(Section section, Checksums& all) {
  return section == kChecksums ? std::span(all).first(kChecksums)
                               : std::span(all).subspan(kInShards);
}

/// The datasets of the out-edges, or of the in-edges.
struct EdgeSections {
  Section degree;
  Section neighbor;
  Section weight;
};
inline constexpr EdgeSections kOutSections{kDegree, kTarget, kWeight};
inline constexpr EdgeSections kInSections{kInDegree, kInSource, kInWeight};

struct Facts {
  std::uint64_t vertices;
  std::uint64_t edges;
  std::uint64_t dead_ends;
  std::uint64_t repeats_merged;
  std::uint64_t repeats_kept;  // edges whose ends an earlier one has too
  std::uint64_t records;
  std::uint64_t weight_bytes;
  std::uint64_t block_bits;
  std::uint64_t far_per_mille;
  std::uint64_t wide_ids;
  std::uint64_t first_of_side_1;
  // The options that it was read with:
  std::uint64_t undirected;
  std::uint64_t reverse;
  std::uint64_t keep_duplicates;
  std::uint64_t names;
  std::uint64_t bipartite;
  std::uint64_t header;
  std::uint64_t num_vertices;
};

/// The first strings of /notes. The reader's summary follows them.
enum Note { kSource, kFormat, kColumns, kEncoding, kVerticesFile, kWeightsLeftOut, kSummary };

/// There is one for each shard that has vertices.
struct ShardRow {
  std::uint64_t shard;
  std::uint64_t vertices;
  std::uint64_t edges;
  std::uint64_t load;
};

/// With the number of rows that each has.
std::vector<hdf5::Dataset> datasets_for(const Facts& facts, std::uint64_t note_bytes,
                                        std::uint64_t shard_rows, std::uint64_t starts,
                                        std::uint64_t name_bytes, bool with_in_edges);

/// Everything but the long arrays.
struct Header {
  std::string file;
  std::vector<hdf5::Dataset> datasets;
  Checksums checksums{};
  Facts facts{};
  std::vector<std::string> notes;
  std::vector<VertexId> starts;
  ShardTable shards;
  std::vector<std::uint64_t> first_edge;  // by shard, and the total last

  bool has_in_edges() const { return datasets.size() > kInChecksums; }
  GraphFacts graph_facts() const;
  /// By rank.
  std::vector<std::uint64_t> vertices_of(const Placement& placement) const;
  std::vector<std::uint64_t> edges_of(const Placement& placement) const;
};

/// Checks all that it reads.
Header read_header(const std::string& path);
/// By shard, and the total last: where its in-edges begin.
std::vector<std::uint64_t> read_first_in_edges(const File& file, const Header& header,
                                               const ShardTable& shards);
/// Reads the whole file, on one process, and checks all of it.
void verify(const std::string& path);
Error damaged(const std::string& file, const std::string& dataset);

std::uint64_t checksum(std::span<const std::byte> bytes, std::uint64_t seed = 0);
/// A run's part of the sum over all names.
std::uint64_t checksum(const Names& names);

/// Delivers `count` elements from index `first` of the whole array, perhaps by way of `spare`.
using ReadElements = std::function<std::span<const std::byte>(
    std::uint64_t first, std::size_t count, Buffer<std::byte>& spare)>;

/// Goes over some shards' elements in windows, on all threads, and returns their part of the
/// array's checksum. `bounds` has each shard's first index, and the end. The pieces that are hashed
/// end with a shard or a window, so the sum over the ranks is the same at every rank count.
std::uint64_t checksum_windows(std::span<const std::uint64_t> bounds, const ReadElements& window);

/// Where this rank's shards begin among all vertices, and where the last ends.
std::vector<std::uint64_t> vertex_bounds(const Placement& placement, int rank);

}  // namespace graphbsp::prepared
