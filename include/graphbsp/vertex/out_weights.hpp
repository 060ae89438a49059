// The total weight of each vertex's out-edges, by which a walk's chances are divided.
#pragma once

#include "graphbsp/vertex/vertex_array.hpp"

namespace graphbsp {

class OutWeights {
 public:
  /// The totals are summed once, and kept with the graph. Each has passed `checked_total`.
  explicit OutWeights(const Graph& graph);

  static Footprint footprint(const GraphShare& share) {
    return share.graph.weighted() ? VertexArray<Weight>::footprint(share) : Footprint{};
  }

  /// The out-degree where there are no weights. Zero at a dead end.
  Weight operator[](Vertex vertex) const {
    return totals_ == nullptr ? graph_.out_degree(vertex) : totals_[raw(vertex)];
  }

 private:
  const Graph& graph_;
  const Weight* totals_ = nullptr;
};

}  // namespace graphbsp
