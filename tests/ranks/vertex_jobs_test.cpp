// Each job against its oracle on one rank, and then for the same bits on all ranks, with threads,
// from disk, and across stops.
#include <gmock/gmock.h>

#include <cmath>
#include <optional>

#include "graphbsp/core/error.hpp"
#include "graphbsp/jobs/registry.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"
#include "tests/support/vertex_oracles.hpp"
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

/// A job that ends in its first superstep leaves the request for the next run.
void use_up_stop_request() {
  Communicator self(MPI_COMM_SELF);
  const Graph graph = distribute(self, {{0, 1}});
  request_stop();
  EXPECT_THROW(Run(graph).loop([] { return true; }), Error);
}

class VertexJobs : public ::testing::Test {
 protected:
  VertexJobs() {
    if (world().is_root()) folder_.emplace();
    path_ = world().broadcast(folder_ ? *folder_ / "" : "");
  }
  ~VertexJobs() override { world().barrier(); }

  /// Returns the effective edges, on the root.
  TestEdges use(const TestEdges& edges, const Shape& shape = {}) {
    graph_options_ = {"--graph", path_ + "graph.txt", "--quiet"};
    if (shape.undirected) graph_options_.emplace_back("--undirected");
    if (shape.weighted) graph_options_.emplace_back("--weighted");
    if (shape.keep_duplicates) graph_options_.emplace_back("--keep-duplicates");
    if (folder_) folder_->write("graph.txt", as_text(edges, shape.weighted));
    world().barrier();
    return folder_ ? effective_edges(edges, shape) : TestEdges{};
  }

  /// Leaves the result of one rank and one thread for `column`. A job cannot stop in its last
  /// superstep, so unless `must_stop` is false, the graph must give it more than one.
  void run_every_way(const Words& command, bool must_stop = true) {
    if (folder_) run(command + Words{"--threads", "1"}, "plain.h5", MPI_COMM_SELF);
    run(command + Words{"--threads", "3"}, "other.h5", MPI_COMM_WORLD);
    expect_same_bits("with threads");

    // All ranks go first, since a lone rank may need only one superstep.
    const Words resumable = command + Words{"--checkpoint", path_ + "saved", "--edges", "disk"};
    int stopped = 0;
    for (; stopped < 3; ++stopped) {
      const bool alone = stopped == 1;
      MPI_Comm ranks = alone ? MPI_COMM_SELF : MPI_COMM_WORLD;
      if (!world().any((folder_ || !alone) && stops(resumable, ranks))) break;
    }
    if (stopped == 3) run(resumable, "other.h5", MPI_COMM_WORLD);
    if (folder_ && must_stop) {
      EXPECT_GT(stopped, 0) << command[0] << " never stopped";
      EXPECT_GT(Result(path_ + "other.h5").number("resumed"), 0);
    }
    expect_same_bits("from disk, after stops");
  }

  ByVertex column(const std::string& dataset) const {
    const Result result(path_ + "plain.h5");
    const Ids vertices = result.integers("vertex");
    const std::vector<double> values = result.reals(dataset);
    ByVertex by_vertex;
    for (std::size_t i = 0; i < vertices.size(); ++i) by_vertex[vertices[i]] = values[i];
    return by_vertex;
  }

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

  std::optional<Folder> folder_;

 private:
  void run(const Words& command, const std::string& output, MPI_Comm ranks) const {
    const Words options(command.begin() + 1, command.end());
    run_job(*make_job(command[0]), options + graph_options_ + Words{"-o", path_ + output}, ranks);
  }

  bool stops(const Words& command, MPI_Comm ranks) const {
    try {
      if (folder_) request_stop();
      run(command, "other.h5", ranks);
      if (folder_) use_up_stop_request();
      return false;
    } catch (const Error& error) {
      EXPECT_EQ(error.status(), ExitStatus::kStopped) << error.what();
      return true;
    }
  }

  void expect_same_bits(const std::string& how) const {
    if (folder_) {
      EXPECT_EQ(Result(path_ + "other.h5").bits(), Result(path_ + "plain.h5").bits()) << how;
      std::filesystem::remove(path_ + "other.h5");
    }
    world().barrier();
  }

  std::string path_;
  Words graph_options_;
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

TEST_F(VertexJobs, Wcc) {
  for (const TestEdges& input :
       {random_edges(6, 3000, 1500), random_edges(7, 900, 3000), grid(30)}) {
    const TestEdges edges = use(input);
    run_every_way({"wcc"}, world().size() > 1);  // supersteps join sets across ranks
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
    run_every_way({"lcc"}, false);
    if (!folder_) continue;
    EXPECT_EQ(column("coefficient"), lcc_oracle(edges));
  }
  use(random_edges(10, 70000, 200000));  // enough for several supersteps
  run_every_way({"lcc"}, world().size() > 1);
}

TEST_F(VertexJobs, FewerVerticesThanRanks) {
  use({{0, 1}, {1, 2}, {2, 0}});
  for (const char* job : {"bfs", "sssp"}) run_every_way({job, "--source", "1"}, false);
  for (const char* job : {"pagerank", "wcc", "cdlp", "lcc"}) run_every_way({job}, false);
}

}  // namespace
}  // namespace graphbsp::testing
