// Edges as they were read, in any order and on any rank, until the graph is built from them.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/stash.hpp"
#include "graphbsp/graph/adjacency.hpp"

namespace graphbsp {

class Names;

struct Edge {
  VertexId source;
  VertexId target;
};

/// Packs ids and weights narrowly where nothing is lost, and spills to scratch past the budget.
class EdgeLog {
 public:
  /// A batch of this many edges stays in the cache while it is worked on.
  static constexpr std::size_t kBatchEdges = 8192;

  struct Batch {
    Buffer<Edge> edges;
    Buffer<Weight> weights;      // empty where there are none
    bool vertices_only = false;  // each "edge" just names a vertex, twice
    Buffer<std::byte> packed;
  };

  /// These two are safe from many threads. Ids are not negative. `weights` is empty or has one for
  /// each edge, finite and not negative. Pass about kBatchEdges at a time, or more.
  void add(std::span<const Edge> edges, std::span<const Weight> weights = {});
  void add_vertices(std::span<const VertexId> vertices);

  /// Replaces each id i by `new_ids[i]`.
  void relabel(std::span<const VertexId> new_ids);

  /// Makes the edges unweighted, once all are added.
  void drop_weights() { weight_width_ = WeightWidth::kNone; }

  std::size_t batch_count() const { return entries_.size(); }
  std::uint64_t edge_count() const { return edge_count_; }
  /// In memory and in scratch.
  std::uint64_t bytes() const;
  WeightWidth weight_width() const { return weight_width_; }
  void read(std::size_t index, Batch& batch) const;
  /// Reads a batch for the last time, and frees its space.
  void take(std::size_t index, Batch& batch);

 private:
  struct Entry {
    Stash::Piece piece;
    std::uint32_t edges;
    bool wide_ids;
    bool vertices_only;
    WeightWidth weights;
  };

  Entry pack(std::span<const Edge> edges, std::span<const Weight> weights, bool vertices_only);
  void record(const Entry& entry);

  Stash stash_;
  std::mutex mutex_;
  Buffer<Entry> entries_;
  std::uint64_t edge_count_ = 0;
  WeightWidth weight_width_ = WeightWidth::kNone;
};

/// Stands for a name in a log that only serves to estimate the graph's size: the high bits are a
/// hash of the name, and the low ones its length with the NUL.
inline constexpr int kNameLengthBits = 20;
constexpr VertexId hashed_name_id(std::uint64_t hash, std::uint32_t bytes) {
  return static_cast<VertexId>(hash >> (kNameLengthBits + 1) << kNameLengthBits | bytes);
}

/// What a reader hands to the partitioner.
struct RawGraph {
  std::unique_ptr<EdgeLog> log = std::make_unique<EdgeLog>();
  bool undirected = false;  // add the reverse of each edge that is not a loop
  bool reverse = false;
  bool keep_duplicates = false;  // weighted edges are always kept
  std::shared_ptr<const Names> names;
  bool names_hashed = false;  // the ids are from `hashed_name_id`
  /// The memory that reading took on the fullest rank, beside the log.
  std::uint64_t reading_bytes = 0;
};

}  // namespace graphbsp
