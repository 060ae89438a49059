#include <gmock/gmock.h>

#include "graphbsp/comm/exchange.hpp"
#include "tests/support/graphs.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

std::vector<std::int64_t> ids_by_number(const Graph& graph) {
  std::vector<std::int64_t> mine(graph.local_count());
  for (std::uint32_t v = 0; v < mine.size(); ++v) mine[v] = raw(graph.id(Vertex{v}));
  const Inbox<std::int64_t> all = all_gather<std::int64_t>(graph.comm(), mine);
  return {all.records.begin(), all.records.end()};
}

/// In stored order.
TestEdges edges_of(const Graph& graph) {
  const std::vector<std::int64_t> ids = ids_by_number(graph);
  TestEdges mine;
  graph.out_edges().for_each_block([&](const EdgeBlock& block) {
    for (std::uint32_t row = block.first_row; row < block.end_row; ++row) {
      for (std::uint32_t edge = block.begin(row); edge < block.end(row); ++edge) {
        mine.push_back(
            {raw(graph.id(Vertex{row})), ids[block.neighbors[edge]], block.weight(edge)});
      }
    }
  });
  const Inbox<TestEdge> all = all_gather<TestEdge>(graph.comm(), mine);
  return {all.records.begin(), all.records.end()};
}

TestEdges sorted(TestEdges edges) {
  std::sort(edges.begin(), edges.end());
  return edges;
}

TEST(Partition, KeepsExactlyTheEdgesInEveryShape) {
  for (int seed = 0; seed < 16; ++seed) {
    const Shape shape{(seed & 1) != 0, (seed & 2) != 0, (seed & 4) != 0,
                      (seed & 8) != 0 ? Residence::kDisk : Residence::kMemory};
    const TestEdges edges = random_edges(seed, 3 + 40 * seed, 1 + 200 * seed);
    const Graph graph = distribute(world(), edges, shape);
    EXPECT_EQ(sorted(edges_of(graph)), effective_edges(edges, shape));
    EXPECT_EQ(graph.facts().edges, effective_edges(edges, shape).size());
  }
}

TEST(Partition, LayoutDependsOnNeitherRanksNorLineOrderNorRepeats) {
  TestEdges edges = random_edges(1, 40000, 80000);
  Communicator alone(MPI_COMM_SELF);
  const TestEdges expected = edges_of(distribute(alone, edges));
  std::reverse(edges.begin(), edges.end());
  edges.resize(2 * edges.size(), edges.front());
  EXPECT_TRUE(edges_of(distribute(world(), edges)) == expected);
}

TEST(Partition, HugeIdsAndFineWeightsComeBackUnchanged) {
  const TestEdges edges{{5, 4000000000, 0.1}, {4000000000, 9007199254740993}, {INT64_MAX, 5}};
  const Graph graph = distribute(world(), edges, {.weighted = true});
  EXPECT_EQ(sorted(edges_of(graph)), edges);
  EXPECT_EQ(graph.facts().dead_ends, 1);
  EXPECT_EQ(world().sum(graph.find(VertexId{9007199254740993}).has_value()), 1);
  EXPECT_EQ(world().sum(graph.find(VertexId{9007199254740992}).has_value()), 0);
}

TEST(Partition, BlocksGrowWithLocalityAndShrinkWhereHubsAreAdjacent) {
  TestEdges chain;
  TestEdges hubs;
  for (int v = 0; v < 50000; ++v) {
    chain.push_back({v, v + 1});
    hubs.push_back({v % 16, v});
  }
  EXPECT_GE(distribute(world(), chain).placement().shards().block_bits, 5);
  EXPECT_EQ(distribute(world(), hubs).placement().shards().block_bits, 0);
}

}  // namespace
}  // namespace graphbsp::testing
