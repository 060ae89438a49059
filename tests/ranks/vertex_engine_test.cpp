#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "graphbsp/core/random.hpp"
#include "graphbsp/vertex/program.hpp"
#include "tests/support/graphs.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

/// By id.
std::vector<VertexNumber> all_numbers(const Graph& graph) {
  struct Named {
    VertexId id;
    VertexNumber number;
  };
  const auto mine =
      map_vertices(graph, [&](Vertex v) { return Named{graph.id(v), graph.number(v)}; });
  std::vector<VertexNumber> numbers;
  const Inbox<Named> all = all_gather(graph.comm(), mine.span());
  for (const auto [id, number] : all.records) {
    numbers.resize(std::max<std::size_t>(numbers.size(), raw(id) + 1));
    numbers[raw(id)] = number;
  }
  return numbers;
}

/// Any change in the order of the messages changes the result.
struct Digest {
  using Value = std::uint64_t;
  static Value identity() { return 0; }
  static Value combine(Value so_far, Value next) { return 31 * so_far + next; }
};

template <class Combiner>
struct Collect {
  using Combine = Combiner;
  const Graph& graph;
  VertexArray<std::uint64_t> got{graph, 0};

  std::uint64_t send(Vertex from) const { return raw(graph.id(from)) + 1; }
  std::uint64_t along(std::uint64_t value, Weight weight) const { return value * 4 * weight; }
  bool receive(Vertex to, std::uint64_t value) {
    got[to] += value;
    return raw(graph.id(to)) % 2 == 0;
  }
};

/// From the vertices whose ids `step` divides.
template <class Combine>
void expect_spread(const Graph& graph, const TestEdges& edges, int step) {
  const std::vector<VertexNumber> numbers = all_numbers(graph);
  std::vector<std::vector<std::tuple<VertexNumber, Weight, std::int64_t>>> in(graph.local_count());
  for (const auto& [source, target, weight] : edges) {
    if (source % step != 0 || !graph.owns(numbers[target])) continue;
    in[raw(graph.local(numbers[target]))].emplace_back(numbers[source], weight, source);
  }
  VertexEngine engine(graph);
  Collect<Combine> rule{graph};
  Spread spread(engine, rule);
  Frontier frontier(graph);
  for_each_vertex(graph, [&](Vertex vertex) {
    if (raw(graph.id(vertex)) % step == 0) frontier.add(vertex);
  });
  if (step == 1) {
    spread.from_all();
  } else {
    spread.from(frontier);
  }

  int wrong = 0;
  for (std::uint32_t slot = 0; slot < graph.local_count(); ++slot) {
    std::ranges::sort(in[slot]);
    std::uint64_t expected = 0;
    for (const auto& [number, weight, id] : in[slot]) {
      expected = Combine::combine(expected, (id + 1) * 4 * weight);
    }
    const bool wakes = step == 1 || (!in[slot].empty() && raw(graph.id(Vertex{slot})) % 2 == 0);
    wrong += rule.got[Vertex{slot}] != expected || frontier.contains(Vertex{slot}) != wakes;
  }
  EXPECT_EQ(wrong, 0) << "step " << step;
}

TEST(Spread, PushesAndPullsWhatTheRuleSays) {
  const TestEdges edges = random_edges(1, 110000, 100000);  // more than one column of tiles
  set_thread_count(3);
  world().set_round_bytes(16 * kKiB);
  for (const Residence residence : {Residence::kMemory, Residence::kDisk}) {
    const Graph graph = distribute(world(), edges, {.weighted = true, .residence = residence});
    expect_spread<Digest>(graph, edges, 1);
    expect_spread<Digest>(graph, edges, 5);
    expect_spread<Sum<std::uint64_t>>(graph, edges, 2);
  }
  set_thread_count(1);
}

TEST(Rows, AreFoundPastFourBillionEdges) {
  // Two rows of a sparse file end just short of 2^32 edges; each later one has its own number.
  constexpr std::uint64_t kFirstEdge = (std::uint64_t{1} << 32) - 4;
  const std::vector<std::uint32_t> rows{2, 3, 4, 5, 6, 7, 8, 9};
  const auto file = std::make_shared<File>(File::scratch());
  file->write(4 * kFirstEdge, std::as_bytes(std::span(rows)));
  Adjacency::Arrays arrays;
  arrays.offsets.push_back(1U << 31);
  for (std::size_t i = 0; i <= rows.size(); ++i) arrays.offsets.push_back(kFirstEdge + i);
  arrays.neighbors = {file, 0, kFirstEdge + rows.size()};
  const Adjacency edges(std::move(arrays));

  const std::vector<std::uint32_t> wanted{3, 5, 6, 9};
  std::vector<std::uint32_t> found;
  BlockSpace space;
  const auto note = [&](const EdgeBlock& block, std::size_t begin, std::size_t end) {
    for (; begin < end; ++begin) found.push_back(block.neighbors_of(wanted[begin])[0]);
  };
  for_each_stretch(edges, wanted.size(), [&](std::size_t i) { return wanted[i]; }, space, note);
  EXPECT_EQ(found, wanted);
}

TEST(Buckets, ComeInOrderOverAnyRange) {
  const Graph graph = distribute(world(), random_edges(2, 60, 100));
  const auto bucket_of = [&](Vertex v) {
    return mix(raw(graph.id(v))) >> (2 + raw(graph.id(v)) % 62);
  };
  Buckets buckets(graph, bucket_of);
  for_each_vertex(graph, [&](Vertex vertex) { buckets.add(vertex); });
  std::uint64_t taken = 0;
  for (Buffer<Vertex> vertices; buckets.advance(); taken += vertices.size()) {
    buckets.take(vertices, Order::kAny);
    for (const Vertex vertex : vertices) EXPECT_EQ(bucket_of(vertex), buckets.current());
  }
  EXPECT_EQ(taken, graph.local_count());
}

TEST(Aggregate, SumsDoublesExactly) {
  Aggregate<Sum<double>> sum;
  const auto total = [&](const std::vector<double>& terms) {
    for (std::size_t i = world().rank(); i < terms.size(); i += world().size()) sum.add(terms[i]);
    return sum.take(world());
  };
  EXPECT_EQ(total({1e300, 0.1, -1e300, 1e-300, 3, -3}), 0.1);
  EXPECT_EQ(total({-2.5, 1, 0.25}), -1.25);
  EXPECT_EQ(total({5e-324, 5e-324}), 1e-323);
  EXPECT_EQ(total(std::vector(10, 0.1)), 1);
  EXPECT_EQ(total({}), 0);
  EXPECT_EQ(total({1, -INFINITY}), -INFINITY);
  EXPECT_TRUE(std::isnan(total({INFINITY, -INFINITY})));
}

TEST(Pregel, DeliversInTheSendersOrderAndEndsWhenAllSleep) {
  const Graph graph = distribute(world(), random_edges(3, 3000, 4000));
  set_thread_count(3);
  Pregel<std::uint32_t> pregel(graph);
  Aggregate<Sum<std::uint64_t>> calls;
  std::vector<std::uint32_t> heard;
  const auto compute = [&](auto& self, std::span<const std::uint32_t> messages) {
    calls.add(1);
    if (self.superstep() == 0) return;
    self.vote_to_halt();
    if (self.superstep() == 2) return heard.assign(messages.begin(), messages.end());
    for (const int i : {0, 1}) self.send(VertexNumber{7}, 2 * raw(graph.number(self.vertex())) + i);
  };
  while (pregel.step(compute)) continue;
  EXPECT_EQ(calls.take(world()), 2 * graph.facts().vertices + 1);
  EXPECT_EQ(world().sum(heard.size()), 2 * graph.facts().vertices);
  EXPECT_TRUE(std::ranges::is_sorted(heard));
  set_thread_count(1);
}

}  // namespace
}  // namespace graphbsp::testing
