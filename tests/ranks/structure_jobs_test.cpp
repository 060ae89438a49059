// degree, kcore, scc, betweenness, leiden and lcc's triangles, each against its oracle and then for
// the same bits in every way that it can run.
#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "graphbsp/core/random.hpp"
#include "tests/support/every_way.hpp"
#include "tests/support/structure_oracles.hpp"

namespace graphbsp::testing {
namespace {

/// With ids that send neighbours to different ranks.
TestEdges scattered(TestEdges edges) {
  const auto id = [](std::int64_t vertex) { return static_cast<std::int64_t>(mix(vertex) >> 20); };
  for (TestEdge& edge : edges) edge = {id(edge.source), id(edge.target), edge.weight};
  return edges;
}

/// Every `cycle` vertices of it are closed to a cycle, unless that is 0.
TestEdges chain(int length, int cycle = 0) {
  TestEdges edges;
  for (int vertex = 1; vertex < length; ++vertex) {
    edges.push_back({vertex - 1, vertex});
    if (cycle > 0 && vertex % cycle == 0) edges.push_back({vertex - 1, vertex - cycle});
  }
  return edges;
}

/// Groups of 20 vertices; one edge in five leaves its group.
TestEdges planted_groups(int vertices) {
  std::mt19937_64 random(1);
  TestEdges edges;
  for (int i = 0; i < 6 * vertices; ++i) {
    const std::int64_t source = random() % vertices;
    const std::int64_t target = i % 5 == 0 ? random() % vertices : source / 20 * 20 + random() % 20;
    edges.push_back({source, target, 0.1 * (1 + i % 7)});
  }
  return edges;
}

class StructureJobs : public EveryWay {
 protected:
  void expect_near(const std::string& dataset, const ByVertex& expected, double scale = 1) const {
    const ByVertex found = column(dataset);
    ASSERT_EQ(found.size(), expected.size());
    for (const auto& [vertex, value] : expected) {
      ASSERT_NEAR(found.at(vertex), scale * value, 1e-9 * value) << dataset << " of " << vertex;
    }
  }
};

TEST_F(StructureJobs, Degree) {
  for (const Shape shape : {Shape{}, Shape{.undirected = true}, Shape{.weighted = true}}) {
    TestEdges input = random_edges(1, 500, 4000);
    for (TestEdge& edge : input) edge.weight /= 10;  // so that sums round
    const TestEdges edges = use(input, shape);
    run_short_job({"degree"});
    if (!folder_) continue;
    std::map<std::string, ByVertex> expected;
    for (const char* dataset : {"out_degree", "in_degree", "out_weight", "in_weight"}) {
      for (const std::int64_t vertex : vertices_of(edges)) expected[dataset][vertex] = 0;
    }
    for (const auto& [source, target, weight] : edges) {
      ++expected["out_degree"][source];
      ++expected["in_degree"][target];
      expected["out_weight"][source] += weight;
      expected["in_weight"][target] += weight;
    }
    for (const auto& [dataset, values] : expected) {
      ASSERT_EQ(result().has(dataset), shape.weighted || dataset.ends_with("degree"));
      if (result().has(dataset)) expect_near(dataset, values);
    }
  }
}

TEST_F(StructureJobs, Triangles) {
  for (const Shape shape : {Shape{.keep_duplicates = true}, Shape{.undirected = true}}) {
    const TestEdges edges = use(random_edges(2, 150, 2500), shape);
    run_short_job({"lcc"});
    if (folder_) expect_near("triangles", triangle_oracle(edges));
  }
}

TEST_F(StructureJobs, Kcore) {
  for (const Shape shape :
       {Shape{}, Shape{.undirected = true}, Shape{.undirected = true, .keep_duplicates = true}}) {
    const TestEdges edges = use(random_edges(3, 600, 4000), shape);
    EXPECT_EQ(run_every_way({"kcore"}), 3);
    if (folder_) expect_near("core", core_oracle(edges));
  }
}

TEST_F(StructureJobs, Scc) {
  // With a giant component, at the size where one appears, and with nothing but small ones.
  const std::vector<std::pair<TestEdges, Shape>> cases{
      {random_edges(4, 2000, 9000), {.keep_duplicates = true}},
      {random_edges(5, 2000, 1900), {}},
      {random_edges(6, 900, 500), {.undirected = true}},
      {scattered(chain(90, 3)), {}}};
  for (const auto& [input, shape] : cases) {
    const TestEdges edges = use(input, shape);
    EXPECT_GT(run_every_way({"scc"}), 0);
    if (folder_) expect_near("component", scc_oracle(edges));
  }
}

TEST_F(StructureJobs, ChainsAcrossRanksTakeFewSupersteps) {
  // Two chains, each with a cycle in it. The hub is apart, so that no search runs along them.
  TestEdges input = chain(3000);
  for (const int first : {1000, 2990}) input.push_back({first + 5, first});
  for (int leaf = 1; leaf < 5; ++leaf) input.push_back({5000, 5000 + leaf});
  input.erase(input.begin() + 1500);
  const TestEdges edges = use(scattered(input));
  run_every_way({"kcore"}, 0, false);
  if (folder_) {
    expect_near("core", core_oracle(edges));
    EXPECT_LT(supersteps_on_all_ranks(), 100);
  }
  run_every_way({"scc"}, 0, false);
  if (folder_) {
    expect_near("component", scc_oracle(edges));
    EXPECT_LT(supersteps_on_all_ranks(), 200);
  }
}

TEST_F(StructureJobs, SccBypassesAChainOfCycles) {
  // Before it lies a band without cycles, which trimming would take a vertex at a time.
  TestEdges input = chain(6000, 4);
  for (int vertex = 10000; vertex < 13000; ++vertex) {
    input.insert(input.end(), {{vertex, vertex + 1}, {vertex, vertex + 2}});
  }
  input.push_back({13001, 0});
  const TestEdges edges = use(scattered(input));
  run_every_way({"scc"}, 0, false);
  if (!folder_) return;
  expect_near("component", scc_oracle(edges));
  EXPECT_LT(supersteps_on_all_ranks(), 700);
}

TEST_F(StructureJobs, SccOfCliquesThatThinPathsJoin) {
  // Cliques are too dense to bypass, so they take rounds, with bypassed vertices between them.
  for (const int seed : {1, 2, 3}) {
    constexpr int kCliques = 24;
    constexpr int kSize = 6;
    TestEdges input;
    for (int a = 0; a < kCliques * kSize; ++a) {
      for (int b = 0; b < kSize; ++b) input.push_back({a, a / kSize * kSize + b});
    }
    std::mt19937_64 random(seed);
    const auto any = [&] { return static_cast<std::int64_t>(random() % (kCliques * kSize)); };
    for (int path = 1000; path < 1300; path += 10) {
      input.push_back({any(), path});
      for (const auto& [from, to, weight] : chain(10, 3)) input.push_back({path + from, path + to});
      input.push_back({path + 9, any()});
    }
    const TestEdges edges = use(scattered(input));
    run_every_way({"scc"}, 0, false);
    if (folder_) expect_near("component", scc_oracle(edges));
  }
}

TEST_F(StructureJobs, SccGivesUpASearchAlongAChain) {
  TestEdges input = chain(3000);
  input.push_back({0, 2});  // the hub
  input.push_back({2, 0});
  input.push_back({0, 1000});
  const TestEdges edges = use(scattered(input));
  run_every_way({"scc"}, 0, false);
  if (!folder_) return;
  expect_near("component", scc_oracle(edges));
  EXPECT_LT(supersteps_on_all_ranks(), 400);
}

TEST_F(StructureJobs, BetweennessFromAllSomeAndSampledSources) {
  for (const bool undirected : {false, true}) {
    const TestEdges edges = use(random_edges(7, 60, 200), {undirected, false, true});
    EXPECT_EQ(run_every_way({"betweenness"}), 3);
    if (!folder_) continue;
    expect_near("score", betweenness_oracle(edges, vertices_of(edges)), undirected ? 0.5 : 1);
  }
  const TestEdges edges = use(random_edges(8, 3000, 20000));
  run_every_way({"betweenness", "--source", "0", "4", "6"});
  if (folder_) expect_near("score", betweenness_oracle(edges, {0, 4, 6}));

  // On a cycle every source adds the same total, so any sample scales to that of all sources.
  TestEdges cycle = chain(12);
  cycle.push_back({11, 0});
  use(cycle);
  run_every_way({"betweenness", "--samples", "5"});
  if (!folder_) return;
  const std::vector<double> scores = result().reals("score");
  EXPECT_NEAR(std::reduce(scores.begin(), scores.end()), 12 * 55, 1e-9);
}

TEST_F(StructureJobs, LeidenFindsPlantedGroupsAndKeepsThemConnected) {
  for (const Shape shape : {Shape{}, Shape{.undirected = true, .weighted = true}}) {
    const TestEdges input = planted_groups(400);
    use(input, shape);
    const double resolution = shape.weighted ? 1.5 : 1;
    EXPECT_EQ(run_every_way(
                  {"leiden", "--iterations", "2", "--resolution", std::to_string(resolution)}, 14),
              14);
    if (!folder_) continue;
    const TestEdges edges = effective_edges(input, {true, shape.weighted});
    const ByVertex community = column("community");
    ByVertex planted;
    TestEdges inside;
    for (const TestEdge& edge : edges) {
      planted[edge.source] = edge.source - edge.source % 20;
      inside.push_back({edge.source, edge.source});
      if (community.at(edge.source) == community.at(edge.target)) inside.push_back(edge);
    }
    EXPECT_EQ(community, wcc_oracle(inside));
    EXPECT_NEAR(result().number("modularity"), modularity_of(edges, community, resolution), 1e-9);
    EXPECT_GT(result().number("modularity"), modularity_of(edges, planted, resolution) - 0.002);
  }
}

TEST_F(StructureJobs, FewerVerticesThanRanks) {
  for (const TestEdges& input : {TestEdges{{0, 1}, {1, 2}, {2, 0}}, TestEdges{{7, 7}}}) {
    use(input);
    for (const char* job : {"degree", "kcore", "scc", "betweenness", "leiden"}) {
      run_short_job({job});
      if (folder_) {
        EXPECT_EQ(result().integers("vertex"), vertices_of(input));
      }
    }
  }
}

}  // namespace
}  // namespace graphbsp::testing
