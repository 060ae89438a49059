#include "tests/support/ppr_oracle.hpp"

#include <vector>

namespace graphbsp::testing {

Scores ppr_oracle(const TestEdges& edges, const Scores& start, double restart, int hops) {
  std::int64_t largest = start.rbegin()->first;
  for (const TestEdge& edge : edges) largest = std::max({largest, edge.source, edge.target});
  std::vector<double> out_weight(largest + 1);
  std::vector<double> here(largest + 1);
  std::vector<double> visits(largest + 1);
  for (const TestEdge& edge : edges) out_weight[edge.source] += edge.weight;
  for (const auto& [vertex, share] : start) here[vertex] = share;

  double total = 0;
  for (int hop = 0; hop <= hops; ++hop) {
    std::vector<double> next(largest + 1);
    for (std::int64_t vertex = 0; vertex <= largest; ++vertex) {
      visits[vertex] += here[vertex];
      total += here[vertex];
    }
    for (const TestEdge& edge : edges) {
      if (edge.weight == 0) continue;
      next[edge.target] +=
          (1 - restart) * here[edge.source] * edge.weight / out_weight[edge.source];
    }
    here.swap(next);
  }
  Scores scores;
  for (std::int64_t vertex = 0; vertex <= largest; ++vertex) {
    if (visits[vertex] > 0) scores[vertex] = visits[vertex] / total;
  }
  return scores;
}

}  // namespace graphbsp::testing
