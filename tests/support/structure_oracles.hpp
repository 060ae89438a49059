// Components, cores, centrality and communities by their definitions. All take effective edges.
#pragma once

#include "tests/support/vertex_oracles.hpp"

namespace graphbsp::testing {

ByVertex scc_oracle(const TestEdges& edges);
ByVertex core_oracle(const TestEdges& edges);
ByVertex triangle_oracle(const TestEdges& edges);
/// Over ordered pairs, of which the first is one of `sources`.
ByVertex betweenness_oracle(const TestEdges& edges, const Ids& sources);
/// Of an undirected graph, in which a loop counts twice.
double modularity_of(const TestEdges& edges, const ByVertex& community, double resolution = 1);

/// In rising order.
Ids vertices_of(const TestEdges& edges);

}  // namespace graphbsp::testing
