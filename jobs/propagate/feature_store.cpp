#include "jobs/propagate/feature_store.hpp"

#include <algorithm>

#include <cstring>

#include "graphbsp/core/clock.hpp"

namespace graphbsp::propagate {

Footprint FeatureStore::footprint(const GraphShare& share, std::uint64_t columns) {
  const std::uint64_t bytes = share.vertices * batches_for(columns) * sizeof(BatchValues);
  return VertexArray<std::uint32_t>::footprint(share) +
         Footprint{.optional_bytes = bytes, .parked_bytes = bytes};
}

FeatureStore::FeatureStore(const Graph& graph, const MatrixFile& matrix)
    : graph_(graph),
      columns_(matrix.columns()),
      place_(graph),
      room_(graph, batch_count() * graph.local_count() * sizeof(BatchValues)),
      values_(batch_count() * graph.local_count(), room_.residence()) {
  const PhaseScope phase(Phase::kLoad);
  std::uint32_t stored = 0;
  Buffer<BatchValues> spare;
  read_vertex_rows(graph, matrix, [&](std::span<const Vertex> vertices, auto rows) {
    for (std::uint64_t batch = 0; batch < batch_count(); ++batch) {
      values_.fill(batch * graph.local_count() + stored, vertices.size(), spare, [&](auto out) {
        for (std::size_t i = 0; i < out.size(); ++i) {
          out[i] = {};
          std::memcpy(out[i].parts, &rows[i * columns_ + batch * kBatchColumns],
                      width_of(batch) * sizeof(float));
        }
      });
    }
    for (const Vertex vertex : vertices) place_[vertex] = stored++;
  });
}

void FeatureStore::get(std::uint64_t batch, VertexArray<BatchValues>& values,
                       Buffer<BatchValues>& spare) const {
  const auto by_id = values_.view(batch * graph_.local_count(), graph_.local_count(), spare);
  for_each_vertex(graph_, [&](Vertex vertex) { values[vertex] = by_id[place_[vertex]]; });
}

void FeatureStore::put(std::uint64_t batch, const BatchValues* values, Buffer<BatchValues>& spare) {
  values_.fill(batch * graph_.local_count(), graph_.local_count(), spare, [&](auto by_id) {
    for_each_vertex(graph_, [&](Vertex vertex) { by_id[place_[vertex]] = values[raw(vertex)]; });
  });
}

void FeatureStore::get_rows(std::span<const Vertex> vertices, float* rows) const {
  if (vertices.empty()) return;
  const auto [first, last] = std::ranges::minmax(vertices, {}, [&](Vertex v) { return place_[v]; });
  Buffer<BatchValues> spare;
  for (std::uint64_t batch = 0; batch < batch_count(); ++batch) {
    const auto run = values_.view(batch * graph_.local_count() + place_[first],
                                  place_[last] - place_[first] + 1, spare);
    for (std::size_t i = 0; i < vertices.size(); ++i) {
      std::memcpy(rows + i * columns_ + batch * kBatchColumns,
                  run[place_[vertices[i]] - place_[first]].parts, width_of(batch) * sizeof(float));
    }
  }
}

}  // namespace graphbsp::propagate
