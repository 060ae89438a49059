// The stages of Personalized PageRank that need a graph: the solver, the refiner and the
// deviations.
#include <gmock/gmock.h>

#include <cmath>

#include "graphbsp/core/random.hpp"
#include "graphbsp/vertex/aggregate.hpp"
#include "src/ppr/refine/refiner.hpp"
#include "src/ppr/solve/solver.hpp"
#include "tests/support/ppr_rows.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

using namespace ppr;

struct Solution {
  Scores scores;  // of this rank's vertices
  std::uint64_t passes;
};

/// Solves a batch, each lane to a residual of `goal`, and gives the lane `shown`.
Solution solve(const Graph& graph, const std::vector<Scores>& sets, std::size_t shown,
               double restart, double goal) {
  VertexEngine layouts(graph);
  SolverSetting setting(layouts, restart, goal, goal > 1e-6);
  const Starts starts = starts_of(graph, sets);
  std::vector<std::span<const Seed>> batch(sets.size());
  for (std::size_t i = 0; i < sets.size(); ++i) batch[i] = starts[i];
  const auto solver =
      Solver::make(setting, *std::ranges::lower_bound(Solver::kWidths, sets.size()));
  solver->start(batch, 0);
  for (std::uint32_t moving = UINT32_MAX; moving != 0;) {
    solver->advance(std::exchange(moving, 0));
    for (std::size_t i = 0; i < sets.size(); ++i) {
      moving |= solver->convergence(i).residual() > goal * restart * restart / 2 ? 1U << i : 0;
    }
  }
  std::vector<Reading> readings(sets.size());
  readings[shown].needed = 1;
  solver->read(Factors(graph, {}), false, readings);
  Solution solution{{}, solver->convergence(shown).passes()};
  for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
    solution.scores[raw(graph.id(Vertex{slot}))] = solver->score(shown, Vertex{slot});
  }
  return solution;
}

double l1_error(const Scores& own, Scores expected) {
  Aggregate<Sum<double>> error;
  for (const auto& [vertex, score] : own) error.add(std::abs(score - expected[vertex]));
  return error.take(world());
}

TEST(Solver, MeetsItsGoalWithTheSameBitsInAnyBatch) {
  const TestEdges input = random_edges(4, 150, 600);
  std::vector<Scores> sets(9);
  for (int i = 0; i < 9; ++i) {
    sets[i][input[i].source] += 0.25;
    sets[i][input[i].target] += 0.75;
  }
  for (const Shape shape : {Shape{}, Shape{.undirected = true, .weighted = true}}) {
    const Graph graph = distribute(world(), input, shape);
    for (const double goal : {1e-3, 1e-9}) {  // in floats, and in doubles
      const Scores scores = solve(graph, sets, 5, 0.3, goal).scores;
      EXPECT_EQ(solve(graph, {sets[5]}, 0, 0.3, goal).scores, scores);
      EXPECT_EQ(solve(graph, {sets[4], sets[5], sets[6]}, 1, 0.3, goal).scores, scores);
      EXPECT_LT(l1_error(scores, ppr_oracle(effective_edges(input, shape), sets[5], 0.3)), goal);
    }
  }
}

TEST(Solver, ExtrapolatingShortensItAndACycleDoesNotDerailIt) {
  const auto passes_on = [](const TestEdges& edges) {
    const Solution solution = solve(distribute(world(), edges), {{{0, 1}}}, 0, 0.15, 1e-10);
    EXPECT_LT(l1_error(solution.scores, ppr_oracle(effective_edges(edges), {{0, 1}})), 1e-10);
    return solution.passes;
  };
  constexpr std::uint64_t kPlainPasses = 178;
  for (const int length : {1, 3, 4, 7, 50}) {
    TestEdges edges;
    for (int i = 0; i < length; ++i) edges.push_back({i, (i + 1) % length});
    EXPECT_LE(passes_on(edges), kPlainPasses + 16);
    for (int i = 0; i < 8 * length; ++i) {
      edges.push_back({i % length, static_cast<std::int64_t>(mix(i) % length)});
    }
    EXPECT_LT(passes_on(edges), kPlainPasses / 2);
  }
}

// One hub has more in-edges than a chunk takes, and the other so many out-edges that they are
// searched. Repeating makes enough hits for the table by slot.
TEST(Refiner, SumsWhatVisitedVerticesSendWithOrWithoutAnIndex) {
  TestEdges input = random_edges(5, 300, 6000);
  for (int leaf = 0; leaf < 70000; ++leaf) input.push_back({10000 + leaf, input[0].target});
  for (int leaf = 0; leaf < 9000; ++leaf)
    input.push_back({10000, leaf % 2 == 0 ? leaf : 10000 + leaf});
  for (int i = 0; i < 20; ++i) input.push_back({10000, input[i].target});
  const auto visits_of = [](std::int64_t id) { return id < 10050 ? id % 3 : 0; };
  for (const bool weighted : {false, true}) {
    const Graph graph = distribute(world(), input, {.weighted = weighted});
    graphbsp::Run run(graph);
    Context context(run, {.restart = 0.25});
    context.sampler = &EdgeSampler::of(graph);
    Buffer<Visit> visits;
    for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
      const auto count = static_cast<float>(visits_of(raw(graph.id(Vertex{slot}))));
      if (count > 0)
        visits.push_back({graph.number(Vertex{slot}), count * 0x1p30F, count * -0x1p29F});
    }
    Scores out_weight;
    Scores expected;
    const TestEdges edges = effective_edges(input, {.weighted = weighted});
    for (const TestEdge& edge : edges) out_weight[edge.source] += edge.weight;
    for (const TestEdge& edge : edges) {
      expected[edge.target] +=
          0.75 * visits_of(edge.source) * edge.weight / out_weight[edge.source];
    }
    std::vector<VertexNumber> candidates(60);
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      candidates[i] = number_of(graph, input[i].target);
    }
    Refiner refiner(context);
    const Buffer<VisitSum> inflows(refiner.sum_inflows(visits, candidates));
    refiner.use_index();
    for (int repeat = 0; repeat < 25; ++repeat) {
      ASSERT_TRUE(std::ranges::equal(refiner.sum_inflows(visits, candidates), inflows));
    }
    for (std::size_t i = 0; i < candidates.size(); ++i) {
      EXPECT_NEAR(world().sum(inflows[i].mass) * 0x1p-30, expected[input[i].target], 1e-6);
      EXPECT_NEAR(world().sum(-inflows[i].deviation) * 0x1p-29, expected[input[i].target], 1e-6);
    }
  }
}

TEST(InDegrees, CountPastAByteOnAnyThreads) {
  TestEdges input = random_edges(6, 200, 3000);
  for (int leaf = 0; leaf < 40000; ++leaf) input.push_back({1000 + leaf, input[leaf % 3].target});
  Scores expected;
  for (const TestEdge& edge : effective_edges(input)) ++expected[edge.target];
  for (const int threads : {3, 1}) {
    set_thread_count(threads);
    const Graph graph = distribute(world(), input);
    const InDegrees& degrees = InDegrees::of(graph);
    for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
      EXPECT_EQ(degrees[Vertex{slot}], expected[raw(graph.id(Vertex{slot}))]);
    }
  }
}

}  // namespace
}  // namespace graphbsp::testing
