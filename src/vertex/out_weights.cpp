#include "graphbsp/vertex/out_weights.hpp"

#include "graphbsp/vertex/degrees.hpp"

namespace graphbsp {

OutWeights::OutWeights(const Graph& graph) : graph_(graph) {
  struct Totals {
    VertexArray<Weight> by_vertex;
  };
  const auto sum = [&] {
    Totals totals{out_weight_totals(graph)};
    for_each_vertex(graph, [&](Vertex vertex) { checked_total(totals.by_vertex[vertex]); });
    return totals;
  };
  if (graph.facts().weighted()) totals_ = graph.layouts().get<Totals>(0, sum).by_vertex.data();
}

}  // namespace graphbsp
