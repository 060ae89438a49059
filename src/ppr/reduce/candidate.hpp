// A vertex that a rank puts forward for a source's top K.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/graph/graph.hpp"
#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

struct Candidate {
  VertexId id{};
  VertexNumber vertex{};
  float score = 0;      // its mass times its factor; never negative
  float deviation = 0;  // likewise scaled
  float factor = 1;
  std::uint32_t in_degree = 0;
  std::uint32_t refined = 0;  // 1 if it gets the exact step, else 0
};

/// By falling score, then by rising id.
inline bool better(const Candidate& a, const Candidate& b) {
  return a.score != b.score ? a.score > b.score : a.id < b.id;
}

/// Keeps the `count` of this rank's visits that would be the better candidates, in no order. Ties
/// can be as many as the vertices, and this keeps them from taking memory.
void keep_best(Buffer<Visit>& visits, std::size_t count, const Graph& graph, auto score_of) {
  if (visits.size() <= count) return;
  const auto id_of = [&](const Visit& visit) { return graph.id(graph.local(visit.vertex)); };
  std::ranges::nth_element(visits, visits.begin() + count, [&](const Visit& a, const Visit& b) {
    return score_of(a) != score_of(b) ? score_of(a) > score_of(b) : id_of(a) < id_of(b);
  });
  visits.resize(count);
}

/// Puts candidates in the order of `better`. It keeps its buffers from one call to the next.
class CandidateSorter {
 public:
  /// Keeps only the first `most`.
  void sort(Buffer<Candidate>& candidates, std::size_t most = SIZE_MAX);

 private:
  Buffer<WideKey> keys_;
  Buffer<Candidate> unsorted_;
};

/// Writes the first `top` of `ranked`, padded.
inline void fill_row(std::span<const Candidate> ranked, std::size_t top, VertexId* vertices,
                     float* scores) {
  for (std::size_t i = 0; i < top; ++i) {
    vertices[i] = i < ranked.size() ? ranked[i].id : kNoId;
    scores[i] = i < ranked.size() ? ranked[i].score : 0;
  }
}

}  // namespace graphbsp::ppr
