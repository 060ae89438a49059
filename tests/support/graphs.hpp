// Small graphs that every rank knows whole, for oracles to work on.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp::testing {

struct TestEdge {
  std::int64_t source;
  std::int64_t target;
  double weight = 1;
  auto operator<=>(const TestEdge&) const = default;
};
using TestEdges = std::vector<TestEdge>;

/// Skewed degrees, ids with gaps, dead ends, loops and repeated edges; weights from 0.25 to 8.
TestEdges random_edges(std::uint64_t seed, int vertices, int edges);

/// Lines `source target`, or `source target weight`.
std::string as_text(const TestEdges& edges, bool weighted = false);

struct Shape {
  bool undirected = false;
  bool weighted = false;
  bool keep_duplicates = false;
  Residence residence = Residence::kMemory;
};

/// The edges that a graph of this shape has, sorted; weights are 1 unless it is weighted.
TestEdges effective_edges(TestEdges edges, const Shape& shape = {});

/// Collective: each rank feeds a share of the edges.
Graph distribute(Communicator& comm, const TestEdges& edges, const Shape& shape = {});

}  // namespace graphbsp::testing
