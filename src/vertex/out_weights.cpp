#include "graphbsp/vertex/out_weights.hpp"

#include "graphbsp/core/error.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp {
namespace {

/// Up to here, a score divided by a total neither overflows nor loses digits.
constexpr Weight kLargestTotal = 1e280;
constexpr Weight kSmallestTotal = 1e-307;

struct Totals {
  VertexArray<Weight> by_vertex;
};

Totals sum_rows(const Graph& graph) {
  VertexArray<Weight> totals(graph);
  for_each_row_range(graph.out_edges(), kVertexGrain,
                     [&](const EdgeBlock& block, auto row, auto end) {
                       for (; row < end; ++row) totals[Vertex{row}] = checked_total(block, row);
                     });
  return {std::move(totals)};
}

}  // namespace

Weight checked_total(const EdgeBlock& block, std::uint32_t row) {
  const Weight total = block.total_weight(row);
  if (total > kLargestTotal || (total > 0 && total < kSmallestTotal)) {
    throw bad_input("a vertex's out-weights sum to {}, outside {} to {}: rescale the weights",
                    total, kSmallestTotal, kLargestTotal);
  }
  return total;
}

OutWeights::OutWeights(const Graph& graph) : graph_(graph) {
  if (!graph.facts().weighted()) return;
  totals_ = graph.layouts().get<Totals>(0, [&] { return sum_rows(graph); }).by_vertex.data();
}

}  // namespace graphbsp
