#include <gtest/gtest.h>

#include <bit>
#include <cmath>

#include "graphbsp/vertex/program.hpp"
#include "tests/support/graphs.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

/// Counts the offers that cross edges, as a measure of work that no clock disturbs.
struct CountedRelax {
  using Combine = Min<double>;

  VertexArray<double>& distance;
  std::atomic<std::uint64_t>& offers;

  double send(Vertex from) const { return distance[from]; }
  double along(double so_far, Weight weight) const { return so_far + weight; }
  bool receive(Vertex to, double offer) {
    ++offers;
    return lower(distance[to], offer);
  }
};

TEST(Buckets, RepeatsStayLinearInABucketThatIsFarTooWide) {
  constexpr int kSteps = 1500;
  TestEdges into_a_hub;  // each step along a chain improves a hub
  TestEdges shortcuts;   // each step improves all of the chain after it
  for (int i = 0; i < kSteps; ++i) {
    into_a_hub.insert(
        into_a_hub.end(),
        {{i, i + 1, 1}, {i, kSteps + 1, 2.0 * (kSteps - i)}, {kSteps + 1, kSteps + 2 + i, 1}});
    shortcuts.insert(shortcuts.end(), {{i, i + 1, 1}, {0, i + 1, 2.0 * i + 1}});
  }
  for (const TestEdges& edges : {into_a_hub, shortcuts}) {
    const Graph graph = distribute(world(), edges, {.weighted = true});
    VertexArray<double> distance(graph, HUGE_VAL);
    Buckets buckets(graph, [](Vertex) { return 0; });
    buckets.limit_repeats(
        [&](Vertex v) { return Priority{std::bit_cast<std::uint64_t>(distance[v])}; });
    if (const auto source = graph.find(VertexId{0})) {
      distance[*source] = 0;
      buckets.add(*source);
    }
    std::atomic<std::uint64_t> offers = 0;
    CountedRelax rule{distance, offers};
    VertexEngine engine(graph);
    Spread spread(engine, rule);
    std::uint64_t supersteps = 1;
    while (spread.from(buckets)) ++supersteps;

    for_each_vertex(graph, [&](Vertex v) {
      const std::int64_t id = raw(graph.id(v));
      EXPECT_EQ(distance[v], std::min<std::int64_t>(id, kSteps + 2));
    });
    EXPECT_LT(world().sum(offers), 20 * edges.size() + 64 * supersteps * world().size());
  }
}

}  // namespace
}  // namespace graphbsp::testing
