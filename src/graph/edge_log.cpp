#include "src/graph/edge_log.hpp"

#include <algorithm>

#include "graphbsp/core/parallel.hpp"

namespace graphbsp {
namespace {

/// Appends `count` values as Stored, and returns the end of them.
template <class Stored, class T>
std::byte* store_as(const T* values, std::size_t count, std::byte* to) {
  auto* stored = reinterpret_cast<Stored*>(to);
  for (std::size_t i = 0; i < count; ++i) stored[i] = static_cast<Stored>(values[i]);
  return to + count * sizeof(Stored);
}

template <class Stored, class T>
const std::byte* load_as(const std::byte* from, std::size_t count, T* values) {
  const auto* stored = reinterpret_cast<const Stored*>(from);
  for (std::size_t i = 0; i < count; ++i) values[i] = static_cast<T>(stored[i]);
  return from + count * sizeof(Stored);
}

WeightWidth width_for(std::span<const Weight> weights) {
  if (weights.empty()) return WeightWidth::kNone;
  bool lossy = false;
  for (const Weight weight : weights) lossy |= static_cast<float>(weight) != weight;
  return lossy ? WeightWidth::kWide : WeightWidth::kNarrow;
}

}  // namespace

EdgeLog::Entry EdgeLog::pack(std::span<const Edge> edges, std::span<const Weight> weights,
                             bool vertices_only) {
  const auto* ids = reinterpret_cast<const VertexId*>(edges.data());
  const std::size_t id_count = 2 * edges.size();
  std::int64_t bits_used = 0;
  for (std::size_t i = 0; i < id_count; ++i) bits_used |= raw(ids[i]);
  const bool wide_ids = bits_used > UINT32_MAX;
  const WeightWidth width = width_for(weights);

  Buffer<std::byte> packed(edges.size_bytes() + weights.size_bytes());
  std::byte* end = wide_ids ? store_as<std::int64_t>(ids, id_count, packed.data())
                            : store_as<std::uint32_t>(ids, id_count, packed.data());
  end = width == WeightWidth::kWide ? store_as<double>(weights.data(), weights.size(), end)
                                    : store_as<float>(weights.data(), weights.size(), end);
  packed.truncate(end);
  return {stash_.put(packed), static_cast<std::uint32_t>(edges.size()), wide_ids, vertices_only,
          width};
}

void EdgeLog::record(const Entry& entry) {
  const std::lock_guard lock(mutex_);
  entries_.push_back(entry);
  if (!entry.vertices_only) edge_count_ += entry.edges;
  weight_width_ = std::max(weight_width_, entry.weights);
}

void EdgeLog::add(std::span<const Edge> edges, std::span<const Weight> weights) {
  for (std::size_t first = 0; first < edges.size(); first += kBatchEdges) {
    const std::size_t count = std::min(kBatchEdges, edges.size() - first);
    record(pack(edges.subspan(first, count),
                weights.empty() ? weights : weights.subspan(first, count), false));
  }
}

void EdgeLog::add_vertices(std::span<const VertexId> vertices) {
  Buffer<Edge> pairs;
  for (std::size_t first = 0; first < vertices.size(); first += kBatchEdges) {
    pairs.resize(std::min(kBatchEdges, vertices.size() - first));
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      pairs[i] = {vertices[first + i], vertices[first + i]};
    }
    record(pack(pairs, {}, true));
  }
}

std::uint64_t EdgeLog::bytes() const {
  std::uint64_t total = 0;
  for (const Entry& entry : entries_) total += entry.piece.bytes;
  return total;
}

void EdgeLog::read(std::size_t index, Batch& batch) const {
  const Entry& entry = entries_[index];
  batch.vertices_only = entry.vertices_only;
  batch.edges.resize(entry.edges);
  batch.weights.resize(entry.weights == WeightWidth::kNone ? 0 : entry.edges);
  auto* ids = reinterpret_cast<VertexId*>(batch.edges.data());
  const std::byte* from = stash_.view(entry.piece, batch.packed).data();
  from = entry.wide_ids ? load_as<std::int64_t>(from, 2 * batch.edges.size(), ids)
                        : load_as<std::uint32_t>(from, 2 * batch.edges.size(), ids);
  if (entry.weights == WeightWidth::kWide) {
    load_as<double>(from, batch.weights.size(), batch.weights.data());
  } else {
    load_as<float>(from, batch.weights.size(), batch.weights.data());
  }
}

void EdgeLog::take(std::size_t index, Batch& batch) {
  read(index, batch);
  stash_.drop(entries_[index].piece);
}

void EdgeLog::relabel(std::span<const VertexId> new_ids) {
  PerThread<Batch> batches;
  parallel_for(batch_count(), [&](std::size_t index) {
    Batch& batch = batches.mine();
    take(index, batch);
    for (Edge& edge : batch.edges) edge = {new_ids[raw(edge.source)], new_ids[raw(edge.target)]};
    entries_[index] = pack(batch.edges, batch.weights, batch.vertices_only);
  });
}

}  // namespace graphbsp
