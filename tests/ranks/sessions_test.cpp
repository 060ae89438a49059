// One process holds several graphs, and runs work on them again and again.
#include <gtest/gtest.h>

#include "graphbsp/core/session.hpp"
#include "graphbsp/vertex/out_weights.hpp"
#include "graphbsp/vertex/program.hpp"
#include "partition/lay_out.hpp"
#include "tests/support/graphs.hpp"
#include "tests/support/input.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

TEST(Sessions, LayoutsAreBuiltOnceForEachGraph) {
  const Graph graph = distribute(world(), random_edges(1, 200, 1500), {.weighted = true});
  const Graph other = distribute(world(), random_edges(2, 100, 700));
  const auto layouts_of = [](const Graph& of) {
    VertexEngine engine(of);
    const OutWeights totals(of);
    return std::tuple(&engine.neighbors(Direction::kBoth).rows, &engine.tiles(true),
                      &in_edges(of, true));
  };
  const auto first = layouts_of(graph);
  EXPECT_NE(layouts_of(other), first);

  const std::size_t held = memory::in_use();
  const std::uint64_t exchanges = world().traffic().exchanges;
  EXPECT_EQ(layouts_of(graph), first);
  EXPECT_EQ(world().traffic().exchanges, exchanges);
  EXPECT_EQ(memory::in_use(), held);
  graph.layouts().clear();
  EXPECT_LT(memory::in_use(), held);
}

TEST(Sessions, NoRankKeepsALayoutThatOneFailedToBuild) {
  const Graph graph = distribute(world(), random_edges(1, 20, 100));
  const auto fail_on_root = [] { return world().is_root() ? throw bad_input("half-way") : 1; };
  EXPECT_EQ(refusal_of([&] { keep_layout<int>(graph, 0, fail_on_root); }), "half-way");
  EXPECT_EQ(keep_layout<int>(graph, 0, [] { return 2; }), 2);
}

TEST(Sessions, AStopRequestEndsOnlyItsOwnSessionsRun) {
  const Graph graph = distribute(world(), {{0, 1}});
  const auto supersteps_in = [&](Session& session) {
    const Session::Scope scope(session);
    int done = 0;
    graphbsp::Run(graph).loop([&] { return ++done < 5; });
    return done;
  };
  Session stopped;
  Session other;
  if (world().is_root()) stopped.request_stop();
  EXPECT_EQ(supersteps_in(other), 5);
  EXPECT_THROW(supersteps_in(stopped), Error);
  EXPECT_EQ(supersteps_in(stopped), 5);
}

}  // namespace
}  // namespace graphbsp::testing
