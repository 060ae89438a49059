// The total weight of each vertex's out-edges, by which a walk's chances are divided.
#pragma once

#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

class OutWeights {
 public:
  /// Throws if a total is too large or too small to divide a score by.
  explicit OutWeights(const Graph& graph);

  static Footprint footprint(const GraphShare& share) {
    return share.graph.weighted() ? VertexArray<Weight>::footprint(share) : Footprint{};
  }

  /// The out-degree where there are no weights. Zero at a dead end.
  Weight operator[](Vertex vertex) const {
    return totals_.empty() ? graph_.out_degree(vertex) : totals_[vertex];
  }

 private:
  const Graph& graph_;
  VertexArray<Weight> totals_;
};

}  // namespace graphbsp
