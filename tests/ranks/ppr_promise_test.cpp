// Rows under --precision: they keep the promise, and depend on nothing but their own start.
// bench/precision.py checks the promise on a wider grid.
#include <gmock/gmock.h>

#include <cmath>

#include "graphbsp/core/parallel.hpp"
#include "tests/support/ppr_rows.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

/// The share of right entries in a row, where every vertex may be ranked.
double share_of(const Row& row, const Scores& exact, const PprOptions& options) {
  std::vector<double> falling;
  for (const auto& [vertex, score] : exact) falling.push_back(score);
  std::sort(falling.rbegin(), falling.rend());
  std::erase_if(falling, [best = falling.front()](double score) { return score < 1e-6 * best; });
  falling.resize(std::min<std::size_t>(falling.size(), options.top));
  double right = 0;
  for (const auto& [vertex, score] : row) {
    right += exact.at(vertex) >= falling.back() * (1 - (1 - options.precision) / 5) ? 1 : 0;
  }
  return std::min(1.0, right / falling.size());
}

// With so many vertices, some rows pass at once, some on a higher rung and some in the solver.
const TestEdges& test_edges() {
  static const TestEdges edges = random_edges(7, 20000, 120000);
  return edges;
}

TEST(PprPromise, HoldsForEveryMethodAndRowsKnowIt) {
  const TestEdges edges = effective_edges(test_edges());
  const Graph graph = distribute(world(), edges);
  const std::vector<Scores> sets = some_sources(test_edges(), 8);
  std::vector<Scores> exact(sets.size());
  for (std::size_t i = 0; i < sets.size(); ++i) exact[i] = ppr_oracle(edges, sets[i], 0.4, 35);
  for (const PprMethod method : {PprMethod::kAuto, PprMethod::kWalks, PprMethod::kPush}) {
    for (const auto& [top, precision] : {std::pair{30UL, 0.9}, {400, 0.99}}) {
      const PprOptions options{
          .method = method, .restart = 0.4, .top = top, .precision = precision};
      std::vector<float> estimates;
      const std::vector<Row> rows = rank_sets(graph, sets, options, 0, &estimates);
      double share = 0;
      double estimate = 0;
      for (std::size_t i = 0; i < sets.size(); ++i) {
        share += share_of(rows[i], exact[i], options) / sets.size();
        estimate += estimates[i] / sets.size();
        EXPECT_GE(estimates[i], precision);
      }
      EXPECT_GE(share, precision);
      EXPECT_NEAR(estimate, share, 0.03);
    }
  }
}

TEST(PprPromise, RowsAndEstimatesAreTheSameAnywhereAndAlone) {
  const std::vector<Scores> sets = some_sources(test_edges(), 18);
  const std::vector<PprOptions> variants{
      {.method = PprMethod::kWalks, .restart = 0.5, .top = 20},
      {.method = PprMethod::kPush, .restart = 0.6, .top = 10, .exclude = Exclude::kNeighbors},
      {.restart = 0.5, .top = 10, .walks = 5000, .normalize = 1},
      {.restart = 0.5, .top = 300, .normalize = 0.7}};
  Communicator alone(MPI_COMM_SELF);
  for (const Shape shape :
       {Shape{}, {.undirected = true, .weighted = true, .residence = Residence::kDisk}}) {
    const Graph whole = distribute(alone, test_edges(), {shape.undirected, shape.weighted});
    const Graph graph = distribute(world(), test_edges(), shape);
    for (const PprOptions& options : variants) {
      std::vector<float> expected_estimates;
      std::vector<float> estimates;
      set_thread_count(1);
      const std::vector<Row> expected = rank_sets(whole, sets, options, 0, &expected_estimates);
      EXPECT_EQ(rank_sets(whole, {sets[11]}, options)[0], expected[11]);
      set_thread_count(world().size() > 2 ? 1 : 3);
      EXPECT_TRUE(rank_sets(graph, sets, options, 0, &estimates) == expected);
      EXPECT_EQ(estimates, expected_estimates);
    }
  }
}

// The leaves that score best have the least mass of all that the walks visit.
TEST(PprPromise, NormalisingLiftsVerticesWithFewVisits) {
  constexpr int kLeaves = 8000;
  TestEdges edges;
  for (int leaf = 1; leaf <= kLeaves; ++leaf) {
    edges.push_back({0, leaf, leaf <= 5 ? 0.9 : 1 + 1e-4 * leaf});
    if (leaf > 5) edges.push_back({kLeaves + leaf, leaf, 9});
  }
  for (int v = 2 * kLeaves + 1; v < 20 * kLeaves; v += 2) edges.push_back({v, v + 1});
  const PprOptions options{.top = 5, .walks = 20000, .exclude = Exclude::kSource, .normalize = 1};
  const Row row = rank_sets(distribute(world(), edges, {.weighted = true}), {{{0, 1}}}, options)[0];
  EXPECT_THAT(row, ::testing::AllOf(::testing::SizeIs(5),
                                    ::testing::Each(::testing::Key(::testing::Le(5)))));
}

TEST(PprPromise, PushMakesUpForWhatDeadEndsWouldSendBack) {
  const TestEdges edges = effective_edges(random_edges(8, 4000, 5000));
  const std::vector<Scores> sets = some_sources(edges, 30);
  const PprOptions options{.method = PprMethod::kPush, .restart = 0.1, .top = 1, .precision = 0.99};
  const std::vector<Row> rows = rank_sets(distribute(world(), edges), sets, options);
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const auto [vertex, score] = rows[i][0];
    EXPECT_NEAR(score / ppr_oracle(edges, sets[i], 0.1, 100).at(vertex), 1, 0.015);
  }
}

// The first kind has its scores after one step. The second is fed slowly, and overtakes it late.
TEST(PprPromise, VerticesThatAreStillRisingAreNotLeftOut) {
  constexpr int kTrap = 1;
  TestEdges edges{{0, kTrap, 340}, {kTrap, kTrap, 1900}};
  for (int early = 1000; early < 1200; ++early) edges.push_back({0, early});
  for (int late = 2000; late < 2100; ++late)
    edges.insert(edges.end(), {{kTrap, late}, {late, late, 1e-3}});
  for (int late = 2000; late < 2100; ++late) edges.push_back({late, 2, 1.5e-3});
  const PprOptions options{.top = 100, .precision = 0.9};
  const Scores exact = ppr_oracle(edges, {{0, 1}});
  ASSERT_GT(exact.at(2000), 1.03 * exact.at(1000));
  const Row row = rank_sets(distribute(world(), edges, {.weighted = true}), {{{0, 1}}}, options)[0];
  EXPECT_GE(share_of(row, exact, options), 0.9);
}

// A fifth of the mass spreads over thin paths that no few walks can follow, and meets again.
TEST(PprPromise, MassThatMeetsAgainFarAwayIsFound) {
  constexpr int kPaths = 3000;
  constexpr int kLength = 6;
  constexpr int kMeeting = 1;
  TestEdges edges;
  for (int near = 10; near < 14; ++near) edges.insert(edges.end(), {{0, near, kPaths}, {near, 0}});
  for (int path = 100; path < 100 + kPaths * kLength; path += kLength) {
    edges.push_back({0, path});
    for (int v = path; v < path + kLength; ++v) {
      edges.push_back({v, v + 1 < path + kLength ? v + 1 : kMeeting});
    }
  }
  const Graph graph = distribute(world(), edges, {.weighted = true});
  for (const PprMethod method : {PprMethod::kAuto, PprMethod::kWalks, PprMethod::kPush}) {
    const Row row = rank_sets(graph, {{{0, 1}}}, {.method = method, .restart = 0.5, .top = 6})[0];
    ASSERT_EQ(row.size(), 6);
    EXPECT_EQ(row.back().first, kMeeting);
  }
}

// Each source has one vertex that counts, five steps away, with a score of 1.5e-12. The finest
// walker weighs more than that.
TEST(PprPromise, AVertexThatOnlyJustCountsIsFound) {
  constexpr int kSide = 128;
  constexpr int kApart = 16;
  TestEdges edges;
  for (int v = 0; v < kSide * kSide; ++v) {
    if ((v + 1) % kSide != 0) edges.push_back({v, v + 1});
    if (v + kSide < kSide * kSide) edges.push_back({v, v + kSide});
  }
  const Graph graph = distribute(world(), edges, {.undirected = true});
  const auto is_listed = [&](Vertex vertex) {
    const std::int64_t id = raw(graph.id(vertex));
    return id % kApart == 0 && id / kSide % kApart == 0;
  };
  std::vector<Scores> sets;
  std::vector<std::int64_t> expected;
  for (int i = 1; i < kSide / kApart; ++i) {
    expected.push_back(i * kApart * (kSide + 1L));
    sets.push_back({{expected.back() + 3L * kSide + 2, 1}});
  }
  const std::vector<Row> rows =
      rank_sets(graph, sets,
                {.method = PprMethod::kWalks, .restart = 0.989, .top = 10, .eligible = is_listed});
  for (std::size_t i = 0; i < sets.size(); ++i) {
    ASSERT_FALSE(rows[i].empty());
    EXPECT_EQ(rows[i].front().first, expected[i]);
  }
}

}  // namespace
}  // namespace graphbsp::testing
