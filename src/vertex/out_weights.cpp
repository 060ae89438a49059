#include "graphbsp/vertex/out_weights.hpp"

#include "graphbsp/core/error.hpp"
#include "graphbsp/vertex/rows.hpp"

namespace graphbsp {
namespace {

/// Up to here, a score divided by a total neither overflows nor loses digits.
constexpr Weight kLargestTotal = 1e280;
constexpr Weight kSmallestTotal = 1e-307;

}  // namespace

OutWeights::OutWeights(const Graph& graph) : graph_(graph) {
  if (!graph.facts().weighted()) return;
  totals_ = VertexArray<Weight>(graph);
  const auto sum_rows = [&](const EdgeBlock& block, std::uint32_t first, std::uint32_t end) {
    for (std::uint32_t row = first; row < end; ++row) {
      Weight total = 0;
      for (std::uint32_t edge = block.begin(row); edge < block.end(row); ++edge) {
        total += block.weight(edge);
      }
      if (total > kLargestTotal || (total > 0 && total < kSmallestTotal)) {
        throw bad_input("a vertex's out-weights sum to {}, outside {} to {}: rescale the weights",
                        total, kSmallestTotal, kLargestTotal);
      }
      totals_[Vertex{row}] = total;
    }
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, sum_rows);
}

}  // namespace graphbsp
