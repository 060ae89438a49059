#include "graphbsp/walk/ppr_engine.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "graphbsp/core/parallel.hpp"
#include "tests/support/ppr_rows.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::Pair;

Row rank_one(const TestEdges& edges, std::int64_t source, const PprOptions& options,
             const Shape& shape = {}) {
  return rank_sets(distribute(world(), edges, shape), {{{source, 1}}}, options)[0];
}

double l1_distance(const Row& row, Scores exact) {
  for (const auto& [vertex, score] : row) exact[vertex] -= score;
  double distance = 0;
  for (const auto& [vertex, difference] : exact) distance += std::abs(difference);
  return distance;
}

const std::vector<PprOptions>& methods() {
  static const std::vector<PprOptions> all{{.walks = 4'000'000},
                                           {.walks = 4'000'000, .refine = false},
                                           {.method = PprMethod::kPush, .epsilon = 1e-8},
                                           {.method = PprMethod::kExact}};
  return all;
}

TEST(PprEngine, EveryMethodConvergesWithDeadEndsLoopsWeightsAndSets) {
  const TestEdges edges = random_edges(1, 60, 200);
  const Scores set{{edges[0].source, 3}, {edges[1].target, 1}, {edges[2].source, 0.5}};
  for (const bool weighted : {false, true}) {
    const Graph graph = distribute(world(), edges, {.weighted = weighted});
    const TestEdges effective = effective_edges(edges, {.weighted = weighted});
    const std::vector<Scores> sets{{{edges[0].source, 1}}, set};
    for (PprOptions options : methods()) {
      options.restart = weighted ? 0.3 : 0.15;
      const std::vector<Row> rows = rank_sets(graph, sets, options);
      for (std::size_t i = 0; i < sets.size(); ++i) {
        EXPECT_LT(l1_distance(rows[i], ppr_oracle(effective, sets[i], options.restart)),
                  options.method == PprMethod::kExact ? 3e-7 : 1e-4);
      }
    }
  }
}

// So few walks never split evenly: this is a test of the sampling. Visits, unlike their shares,
// have no bias, and without dead ends their expected total is known.
TEST(PprEngine, FewWalksHaveNoBias) {
  constexpr int kRuns = 400;
  const Shape shape{.undirected = true, .weighted = true};
  const TestEdges edges = random_edges(2, 30, 150);
  const Scores exact = ppr_oracle(effective_edges(edges, shape), {{edges[0].source, 1}});
  Communicator alone(MPI_COMM_SELF);
  const Graph graph = distribute(alone, edges, shape);
  Starts starts;
  starts.add(graph.number(*graph.find(VertexId{edges[0].source})));
  Scores sums;
  Scores squares;
  for (std::uint64_t seed = 0; seed < kRuns; ++seed) {
    graphbsp::Run run(graph, {.seed = seed});
    const RankedRows row = PprEngine(run, {.walks = 20, .refine = false}).rank(starts);
    for (std::size_t i = 0; i < row.vertices.size(); ++i) {
      const double estimate = row.scores[i] * row.visits[0] / (20 / 0.15);
      sums[raw(row.vertices[i])] += estimate;
      squares[raw(row.vertices[i])] += estimate * estimate;
    }
  }
  for (const auto& [vertex, score] : exact) {
    const double mean = sums[vertex] / kRuns;
    EXPECT_NEAR(mean, score, 4 * std::sqrt((squares[vertex] / kRuns - mean * mean) / kRuns));
  }
}

TEST(PprEngine, SameBitsOnAnyRanksThreadsRoundsAndResidence) {
  const TestEdges edges = random_edges(3, 3000, 20000);
  const std::vector<Scores> sets = some_sources(edges, 20);
  Communicator alone(MPI_COMM_SELF);
  const std::vector<PprOptions> variants{
      {.restart = 0.3, .walks = 500},
      {.top = 7, .walks = 300, .max_steps = 4, .exclude = Exclude::kSourceAndNeighbors},
      {.restart = 0.5, .walks = 100, .normalize = 0.5},
      {.epsilon = 1e-4}};
  int threads = 0;
  for (const bool weighted : {false, true}) {
    const Graph whole = distribute(alone, edges, {.weighted = weighted});
    for (const Residence residence : {Residence::kMemory, Residence::kDisk}) {
      const Graph graph =
          distribute(world(), edges, {.weighted = weighted, .residence = residence});
      for (const PprOptions& options : variants) {
        set_thread_count(1);
        const std::vector<Row> expected = rank_sets(whole, sets, options);
        set_thread_count(world().size() > 2 ? 1 : 1 + ++threads % 3);
        world().set_round_bytes(weighted ? 2000 : kMiB);
        EXPECT_TRUE(rank_sets(graph, sets, options) == expected);
      }
    }
  }
  world().set_round_bytes(kMiB);
}

TEST(PprEngine, SparseGraphsAndLocalRowsAreTheSameToo) {
  TestEdges chain;
  for (int v = 0; v < 20000; ++v) chain.push_back({v, v + 1 + v % 3});
  const PprOptions options{.restart = 0.4, .top = 10, .walks = 200};
  Communicator alone(MPI_COMM_SELF);
  EXPECT_EQ(rank_sets(distribute(world(), chain), some_sources(chain, 9), options),
            rank_sets(distribute(alone, chain), some_sources(chain, 9), options));
}

TEST(PprEngine, ARowDoesNotDependOnTheOtherSources) {
  const TestEdges edges = random_edges(4, 500, 4000);
  const Graph graph = distribute(world(), edges);
  const std::vector<Scores> sets = some_sources(edges, 30);
  const PprOptions options{.restart = 0.4, .walks = 200};
  EXPECT_EQ(rank_sets(graph, sets, options)[17], rank_sets(graph, {sets[17]}, options)[0]);
  EXPECT_NE(rank_sets(graph, sets, options), rank_sets(graph, sets, options, 1));
}

TEST(PprEngine, AGraphKeepsTheFactorsOfANamedFilter) {
  const TestEdges edges = random_edges(9, 300, 2000);
  const std::vector<Scores> sets = some_sources(edges, 2);
  const Graph graph = distribute(world(), edges);
  std::uint64_t questions = 0;
  for (const auto& [divisor, normalize] : {std::pair{2, 0.0}, {3, 0}, {2, 0.5}, {2, 1}, {2, 0}}) {
    PprOptions options{.restart = 0.6, .top = 5, .walks = 200, .normalize = normalize};
    options.eligible = [&, divisor = divisor](Vertex vertex) {
      ++questions;
      return raw(graph.id(vertex)) % divisor == 0;
    };
    const std::vector<Row> expected = rank_sets(graph, sets, options);
    options.eligible_name = std::to_string(divisor);
    EXPECT_EQ(rank_sets(graph, sets, options), expected);
    questions = 0;
    EXPECT_EQ(rank_sets(graph, sets, options), expected);
    EXPECT_EQ(questions, 0U);
  }
}

TEST(PprEngine, ADeadEndKeepsItsWholeScore) {
  for (const PprOptions& options : methods()) {
    EXPECT_THAT(rank_one({{1, 2}}, 2, options), ElementsAre(Pair(2, 1)));
    const Row row = rank_one({{1, 2, 0}, {1, 3, 0}, {2, 1}}, 1, options, {.weighted = true});
    EXPECT_THAT(row, ElementsAre(Pair(1, 1)));
  }
}

TEST(PprEngine, BillionsOfVisitsToOneVertexDoNotOverflow) {
  const TestEdges edges{{1, 2}, {2, 2}, {2, 3}, {3, 2}};
  const Row row = rank_one(edges, 1, {.walks = PprOptions::kMaxWalks, .refine = false});
  EXPECT_EQ(row[0].first, 2);
  EXPECT_LT(l1_distance(row, ppr_oracle(edges, {{1, 1}})), 1e-5);
}

TEST(PprEngine, TiesGoToTheSmallerId) {
  TestEdges star;
  for (int leaf = 1; leaf <= 600; ++leaf) star.push_back({0, leaf});
  for (PprOptions options : methods()) {
    options.top = 4;
    const Row row = rank_one(star, 0, options);
    EXPECT_THAT(row, ElementsAre(Pair(0, ::testing::_), Pair(1, row[1].second),
                                 Pair(2, row[1].second), Pair(3, row[1].second)));
  }
}

TEST(PprEngine, MaxStepsCountsOnlyTheFirstHops) {
  const TestEdges edges = effective_edges(random_edges(5, 40, 150));
  for (const std::uint32_t hops : {0, 1, 3}) {
    const Row row = rank_one(edges, edges[0].source, {.walks = 1'000'000, .max_steps = hops});
    EXPECT_LT(l1_distance(row, ppr_oracle(edges, {{edges[0].source, 1}}, 0.15, hops)), 1e-5);
  }
}

TEST(PprEngine, FiltersAndNormalisingActBeforeTheCut) {
  const TestEdges edges = random_edges(6, 400, 3000);
  const std::int64_t source = edges[0].source;
  for (const bool weighted : {false, true}) {
    const TestEdges effective = effective_edges(edges, {.weighted = weighted});
    Scores in_weight;
    std::set<std::int64_t> excluded{source};
    for (const TestEdge& edge : effective) {
      in_weight[edge.target] += edge.weight;
      if (edge.source == source) excluded.insert(edge.target);
    }
    std::vector<std::pair<double, std::int64_t>> expected;
    for (const auto& [vertex, score] : ppr_oracle(effective, {{source, 1}})) {
      if (vertex % 2 != 0 || excluded.contains(vertex)) continue;
      expected.emplace_back(score / in_weight[vertex], vertex);
    }
    std::sort(expected.rbegin(), expected.rend());

    const Graph graph = distribute(world(), edges, {.weighted = weighted});
    for (PprOptions options : methods()) {
      options.top = 5;
      options.exclude = Exclude::kSourceAndNeighbors;
      options.normalize = 1;
      options.eligible = [&](Vertex vertex) { return raw(graph.id(vertex)) % 2 == 0; };
      const Row row = rank_sets(graph, {{{source, 1}}}, options)[0];
      ASSERT_EQ(row.size(), 5);
      for (std::size_t i = 0; i < row.size(); ++i) {
        EXPECT_EQ(row[i].first, expected[i].second);
        EXPECT_NEAR(row[i].second / expected[i].first, 1, 2e-3);
      }
    }
  }
}

}  // namespace
}  // namespace graphbsp::testing
