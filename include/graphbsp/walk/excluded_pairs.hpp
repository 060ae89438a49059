// Vertices that must not appear in a source's row, from a table of pairs.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "graphbsp/walk/sources.hpp"

namespace graphbsp {

/// Some vertices for each row of a window.
struct RowVertices {
  Buffer<VertexNumber> vertices;
  Buffer<std::uint64_t> first{1, 0};  // by row, and the total last

  /// In rising order, each once.
  std::span<const VertexNumber> operator[](std::size_t row) const {
    return vertices.span().subspan(first[row], first[row + 1] - first[row]);
  }
};

/// A pair is kept by the rank that owns its vertex, in 8 bytes.
class ExcludedPairs {
 public:
  /// Collective. Reads rows `source vertex`. In a bipartite graph the vertices are on
  /// `ranked_side`, which may be kEitherSide.
  ExcludedPairs(Run& run, const std::string& path, const Sources& sources, const SourceFlags& flags,
                int ranked_side);

  /// The excluded vertices that this rank owns, for each row of the window. Not collective.
  RowVertices owned(const SourceWindow& window) const;

 private:
  bool of_sets_;
  Buffer<std::uint64_t> pairs_;  // as from read_pairs
};

}  // namespace graphbsp
