// Copies of some vertices' out-edges, whichever ranks own them.
#pragma once

#include <span>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

class FetchedRows {
 public:
  struct Row {
    std::span<const std::uint32_t> neighbors;
    const Weight* weights;  // null without weights

    Weight weight(std::size_t edge) const { return weights != nullptr ? weights[edge] : 1; }
  };

  /// Collective. `wanted` holds internal numbers, in any order and perhaps repeated.
  FetchedRows(const Graph& graph, Buffer<std::uint32_t> wanted, bool with_weights);

  /// Collective. To cut what is wanted into rounds: each vertex's out-degree, and how many edges
  /// this rank has room for now.
  static Buffer<std::uint32_t> degrees(const Graph& graph, std::span<const std::uint32_t> vertices);
  static std::uint64_t affordable_edges(bool with_weights);

  /// Of a vertex that was wanted.
  Row operator[](std::uint32_t vertex) const;

 private:
  Buffer<std::uint32_t> vertices_;
  Buffer<std::uint64_t> offsets_;
  Buffer<std::uint32_t> neighbors_;
  Buffer<Weight> weights_;
};

}  // namespace graphbsp
