#include "graphbsp/vertex/buckets.hpp"

#include <cmath>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/random.hpp"

namespace graphbsp {
namespace {

constexpr std::uint64_t kSampledRows = 1024;

}  // namespace

double bucket_width(const Graph& graph) {
  if (!graph.facts().weighted()) return 1;
  Buffer<Weight> mine;
  BlockSpace space;
  const std::uint64_t rows =
      std::min<std::uint64_t>(graph.local_count(), kSampledRows / graph.comm().size() + 1);
  std::uint32_t row = 0;
  for (std::uint64_t i = 0; i < rows; ++i) {
    const std::uint32_t end = share_begin(graph.local_count(), i + 1, rows);
    while (row < end && graph.out_edges().degree(row) == 0) ++row;
    if (row < end) {
      const EdgeBlock edges = graph.out_edges().row(row, space);
      const Weight weight = edges.weight(below(random_bits(i), edges.edge_count()));
      if (weight > 0) mine.push_back(weight);
    }
    row = end;
  }
  Buffer<Weight> sample = all_gather<Weight>(graph.comm(), mine).records;
  if (sample.empty()) return 1;
  std::sort(sample.begin(), sample.end());
  const double degree =
      std::max(1.0, static_cast<double>(graph.facts().edges) / graph.facts().vertices);
  return std::max(sample[0], sample[sample.size() / 2] * 16 / (degree * degree));
}

}  // namespace graphbsp
