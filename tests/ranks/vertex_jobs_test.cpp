// Each job against its oracle on one rank, and then for the same bits on all ranks, with threads,
// from disk, and across stops.
#include <gmock/gmock.h>

#include <cmath>

#include "graphbsp/core/random.hpp"
#include "tests/support/every_way.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

/// With streets missing, so that it falls into pieces. Decimal weights make sums round.
TestEdges grid(int side) {
  TestEdges edges;
  for (int vertex = 0; vertex < side * side; ++vertex) {
    for (const int step : {1, side}) {
      const std::uint64_t bits = random_bits(vertex, step);
      if (vertex > 0 && below(bits, 10) < 3) continue;
      edges.push_back({vertex, vertex + step, static_cast<double>(bits % 4) / 10});
    }
  }
  return edges;
}

class VertexJobs : public EveryWay {
 protected:
  /// Each parent's edge is tight, and no route of tight edges has fewer hops.
  void expect_shortest_path_tree(const TestEdges& edges, const Ids& sources) const {
    const ByVertex distance = dijkstra_oracle(edges, sources);
    TestEdges tight;
    for (const auto& [source, target, weight] : edges) {
      if (distance.at(source) + weight == distance.at(target)) tight.push_back({source, target});
    }
    ByVertex hops = dijkstra_oracle(tight, sources);
    for (const auto& [vertex, parent] : column("parent")) {
      if (std::isinf(distance.at(vertex)) || hops[vertex] == 0) {
        ASSERT_EQ(parent, -1) << vertex;
        continue;
      }
      ASSERT_TRUE(std::ranges::binary_search(tight, TestEdge{std::llround(parent), vertex}));
      ASSERT_EQ(hops[std::llround(parent)] + 1, hops[vertex]) << vertex;
    }
  }
};

TEST_F(VertexJobs, PageRank) {
  TestEdges input = random_edges(1, 900, 6000);
  input.push_back({5000, 0, 0});  // a dead end by its weights
  input.push_back({0, 5000, 0.1});
  for (const Shape shape : {Shape{}, Shape{.weighted = true}, Shape{.undirected = true}}) {
    const TestEdges edges = use(input, shape);
    run_every_way({"pagerank", "--iterations", "6"});
    if (!folder_) continue;
    const ByVertex scores = column("score");
    for (const auto& [vertex, score] : pagerank_oracle(edges, 6)) {
      EXPECT_NEAR(scores.at(vertex), score, 1e-14);
    }
  }
  run_every_way({"pagerank", "--tolerance", "1e-5"});
}

TEST_F(VertexJobs, PageRankExtrapolatesPastClosedSets) {
  TestEdges input = random_edges(1, 300, 3000);
  input.insert(input.end(), {{0, 5000}, {5000, 5001}, {5001, 5000}, {4, 6000}, {6000, 6000}});
  // A closed cycle of three is the kind that it cannot help.
  for (const bool helps : {true, false}) {
    const TestEdges edges = use(input);
    input.insert(input.end(), {{0, 7000}, {7000, 7001}, {7001, 7002}, {7002, 7000}});
    run_every_way({"pagerank"});
    if (!folder_) continue;
    EXPECT_LT(result().number("iterations"), helps ? 45 : 125);
    const ByVertex scores = column("score");
    double error = 0;
    for (const auto& [vertex, score] : pagerank_oracle(edges, 200)) {
      error += std::abs(scores.at(vertex) - score);
    }
    EXPECT_LT(error, 1e-9 * 0.85 / 0.15);
  }
}

TEST_F(VertexJobs, SsspAndItsTree) {
  // 2 tells 3 of its direct route, and is then overtaken by too little to show at 3, where the
  // route through 5 now has the fewest hops. Beyond that, a sum overflows.
  const TestEdges overtaken{{0, 2, 1 + 0x1p-52}, {0, 1, 0},    {1, 4, 0}, {4, 7, 0},
                            {7, 2, 1},           {2, 3, 8},    {1, 5, 0}, {5, 3, 9},
                            {3, 6, 1e308},       {6, 9, 1e308}};
  const std::vector<std::pair<TestEdges, Shape>> cases{
      {random_edges(2, 4000, 40000), {.weighted = true}},
      {random_edges(3, 500, 900), {}},
      {grid(40), {.undirected = true, .weighted = true}},
      {overtaken, {.weighted = true}}};
  for (const auto& [input, shape] : cases) {
    const TestEdges edges = use(input, shape);
    run_every_way({"sssp", "--source", "0"});
    if (!folder_) continue;
    EXPECT_EQ(column("distance"), dijkstra_oracle(edges, {0}));
    expect_shortest_path_tree(edges, {0});
  }
}

TEST_F(VertexJobs, SsspWithinAFewHopsOfSeveralSources) {
  const TestEdges edges = use(random_edges(4, 400, 3000), {.weighted = true});
  run_every_way({"sssp", "--source", "0", "4", "--max-hops", "4"});
  if (folder_) {
    EXPECT_EQ(column("distance"), bellman_ford_oracle(edges, {0, 4}, 4));
  }
}

TEST_F(VertexJobs, BfsAndItsTree) {
  for (const bool undirected : {false, true}) {
    const TestEdges edges = use(undirected ? grid(30) : random_edges(5, 5000, 40000), {undirected});
    run_every_way({"bfs", "--source", "0", "4"});
    if (!folder_) continue;
    ByVertex hops = dijkstra_oracle(edges, {0, 4});
    for (auto& [vertex, count] : hops) count = std::isinf(count) ? -1 : count;
    EXPECT_EQ(column("distance"), hops);
    expect_shortest_path_tree(edges, {0, 4});
  }
}

TEST_F(VertexJobs, SearchesOfARoadNetworkByRegion) {
  // Threads keep to regions where edges stay close, and a step has some dozens of senders.
  constexpr int kWidth = 4;
  constexpr int kVertices = 24000;
  TestEdges strip;
  for (int vertex = 0; vertex < kVertices; ++vertex) {
    for (const int step : {1, kWidth}) {
      strip.push_back(
          {vertex, vertex + step, 1 + static_cast<double>(random_bits(vertex, step) % 4)});
    }
  }
  Ids sources;
  Words options{"--source"};
  for (int source = 0; source < kVertices; source += kVertices / 10) {
    sources.push_back(source);
    options.push_back(std::to_string(source));
  }
  for (const bool weighted : {true, false}) {
    const TestEdges edges = use(strip, {.undirected = true, .weighted = weighted});
    run_every_way(Words{weighted ? "sssp" : "bfs"} + options, 1);
    if (!folder_) continue;
    EXPECT_EQ(column("distance"), dijkstra_oracle(edges, sources));
  }
}

TEST_F(VertexJobs, WccOfDenseGraphs) {
  // A giant that sweeps find, and then one that they give up, as it has too few of the vertices.
  for (const int copies : {1, 6}) {
    TestEdges input = random_edges(12, 60, 40);
    for (std::int64_t shift = 10000; shift <= 10000 * copies; shift += 10000) {
      for (const TestEdge& edge : random_edges(shift, 200, 9000)) {
        input.push_back({edge.source + shift, edge.target + shift});
      }
    }
    input.insert(input.end(), {{10000, 900}, {901, 900}, {901, 0}});
    const TestEdges edges = use(input);
    run_short_job({"wcc"});
    if (!folder_) continue;
    EXPECT_EQ(column("component"), wcc_oracle(edges));
  }
}

TEST_F(VertexJobs, Wcc) {
  for (const TestEdges& input :
       {random_edges(6, 3000, 1500), random_edges(7, 900, 3000), grid(30)}) {
    const TestEdges edges = use(input);
    run_every_way({"wcc"}, 3, world().size() > 1);  // supersteps join sets across ranks
    if (!folder_) continue;
    EXPECT_EQ(column("component"), wcc_oracle(edges));
  }
}

TEST_F(VertexJobs, Cdlp) {
  TestEdges input = random_edges(8, 700, 2500);
  for (const Shape shape : {Shape{.keep_duplicates = true}, Shape{.undirected = true}}) {
    const TestEdges edges = use(input, shape);
    run_every_way({"cdlp", "--iterations", "4"});
    input.push_back({std::int64_t{1} << 40, 1LL << 41});  // wide labels next
    if (!folder_) continue;
    EXPECT_EQ(column("label"), cdlp_oracle(edges, shape.undirected, 4));
  }
}

TEST_F(VertexJobs, Lcc) {
  for (const Shape shape : {Shape{.keep_duplicates = true}, Shape{.undirected = true}}) {
    const TestEdges edges = use(random_edges(9, 200, 4000), shape);
    run_short_job({"lcc"});
    if (!folder_) continue;
    EXPECT_EQ(column("coefficient"), lcc_oracle(edges));
  }
  use(random_edges(10, 15000, 300000));  // enough for two supersteps on any number of ranks
  run_every_way({"lcc"}, 3, world().size() > 1);
}

TEST_F(VertexJobs, FewerVerticesThanRanks) {
  use({{0, 1}, {1, 2}, {2, 0}});
  for (const char* job : {"bfs", "sssp"}) run_short_job({job, "--source", "1"});
  for (const char* job : {"pagerank", "wcc", "cdlp", "lcc"}) run_short_job({job});
}

}  // namespace
}  // namespace graphbsp::testing
