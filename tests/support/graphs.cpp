#include "tests/support/graphs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "partition/build_graph.hpp"

namespace graphbsp::testing {

TestEdges random_edges(std::uint64_t seed, int vertices, int edges) {
  std::mt19937_64 random(seed);
  const auto skewed = [&](int bound) {
    const std::int64_t index = std::min(random() % bound, random() % bound);
    return 3 * index + index % 2;
  };
  TestEdges result;
  for (int i = 0; i < edges; ++i) {
    const std::int64_t source = skewed(vertices - vertices / 8);  // the rest are dead ends
    const std::int64_t target = skewed(vertices);
    result.push_back({source, target, static_cast<double>(1 + random() % 32) / 4});
  }
  return result;
}

std::string as_text(const TestEdges& edges, bool weighted) {
  std::string text;
  for (const TestEdge& edge : edges) {
    text += weighted ? fmt::format("{} {} {}\n", edge.source, edge.target, edge.weight)
                     : fmt::format("{} {}\n", edge.source, edge.target);
  }
  return text;
}

TestEdges effective_edges(TestEdges edges, const Shape& shape) {
  for (std::size_t i = edges.size(); i-- > 0;) {
    if (!shape.weighted) edges[i].weight = 1;
    if (shape.undirected && edges[i].source != edges[i].target) {
      edges.push_back({edges[i].target, edges[i].source, edges[i].weight});
    }
  }
  std::sort(edges.begin(), edges.end());
  if (!shape.weighted && !shape.keep_duplicates) {
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
  }
  return edges;
}

Graph distribute(Communicator& comm, const TestEdges& edges, const Shape& shape) {
  std::vector<Edge> ends;
  std::vector<Weight> weights;
  for (std::size_t i = comm.rank(); i < edges.size(); i += comm.size()) {
    ends.push_back({VertexId{edges[i].source}, VertexId{edges[i].target}});
    if (shape.weighted) weights.push_back(edges[i].weight);
  }
  RawGraph input;
  input.undirected = shape.undirected;
  input.keep_duplicates = shape.keep_duplicates;
  input.log->add(ends, weights);
  return build_graph(comm, std::move(input), [&](const GraphShare&) { return shape.residence; });
}

}  // namespace graphbsp::testing
