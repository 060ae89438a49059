// The vertex jobs by their definitions, serially. All take effective edges.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "tests/support/graphs.hpp"

namespace graphbsp::testing {

using ByVertex = std::map<std::int64_t, double>;
using Ids = std::vector<std::int64_t>;

ByVertex pagerank_oracle(const TestEdges& edges, int iterations);
/// Infinite where unreached.
ByVertex dijkstra_oracle(const TestEdges& edges, const Ids& sources);
ByVertex bellman_ford_oracle(const TestEdges& edges, const Ids& sources, int hops);
ByVertex wcc_oracle(const TestEdges& edges);
ByVertex cdlp_oracle(const TestEdges& edges, bool undirected, int iterations);
ByVertex lcc_oracle(const TestEdges& edges);

}  // namespace graphbsp::testing
