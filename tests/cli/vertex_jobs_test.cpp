// The vertex jobs and examples as a user runs them: published results, and inputs that trip tools.
#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <sstream>

#include "tests/support/program.hpp"
#include "tests/support/results.hpp"
#include "tests/support/vertex_oracles.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::AllOf;
using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pair;

ByVertex parse(const std::string& text) {
  ByVertex values;
  std::istringstream lines(text);
  for (std::string vertex, value; lines >> vertex >> value;) {
    values[std::stoll(vertex)] = value == "9223372036854775807" ? -1 : std::stod(value);
  }
  return values;
}

class VertexCommands : public ::testing::Test {
 protected:
  ByVertex values(const Words& arguments, int ranks = 1) const {
    return parse(folder_.succeed(arguments + Words{"-o", "-"}, ranks).out);
  }
  Words graph(const std::string& text) const { return {"--graph", folder_.write("g.txt", text)}; }
  std::string refusal(const Words& arguments) const {
    const Outcome outcome = folder_.graphbsp(arguments);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  }
  void expect_file(const Words& arguments, const std::string& name, double tolerance = 0) const {
    const ByVertex expected = parse(read_file(data_file(name)));
    const ByVertex found = values(arguments);
    ASSERT_EQ(found.size(), expected.size()) << name;
    for (const auto& [vertex, value] : expected) {
      if (found.at(vertex) == value) continue;
      EXPECT_NEAR(found.at(vertex), value, tolerance * value) << name << ": " << vertex;
    }
  }

  Folder folder_;
};

TEST_F(VertexCommands, GiveTheGraphalyticsResults) {
  SKIP_WITHOUT_DATA();
  for (const bool undirected : {false, true}) {
    const Words direction = undirected ? Words{"--undirected"} : Words{};
    const auto edge_files = [&](const std::string& stem) {
      return direction + Words{"-g", data_file(stem + ".e"), "--vertices", data_file(stem + ".v")};
    };
    const std::string example =
        std::string("ldbc-graphalytics/example/example-") + (undirected ? "un" : "") + "directed";
    const auto check = [&](const Words& job, const std::string& folder, const Words& for_test,
                           const std::string& ending, const Words& for_example, double tolerance) {
      const std::string stem = "ldbc-graphalytics/" + folder + (undirected ? "/undir" : "/dir");
      const Words input =
          folder == "sssp" ? edge_files(stem + "-input")
                           : direction + Words{"-g", data_file(stem + "-input"), "-t", "neighbors"};
      expect_file(job + for_test + input, stem + "-output", tolerance);
      expect_file(job + for_example + edge_files(example), example + ending, tolerance);
    };
    const Words source{undirected ? "2" : "1"};
    check({"bfs", "--source"}, "bfs", {"1"}, "-BFS", source, 0);
    check({"sssp", "--source"}, "sssp", {"1"}, "-SSSP", source, 1e-4);
    check({"pagerank", "--iterations"}, "pr", {undirected ? "26" : "14"}, "-PR", {"2"}, 1e-4);
    check({"cdlp", "--iterations"}, "cdlp", {"5"}, "-CDLP", {"2"}, 0);
    check({"wcc"}, "wcc", {}, "-WCC", {}, 0);
    check({"lcc"}, "lcc", {}, "-LCC", {}, 1e-4);
  }
}

TEST_F(VertexCommands, RunAsToyGraphDoes) {
  SKIP_WITHOUT_DATA();
  expect_file({"pagerank", "--input", data_file("toy-graph/pagerank_test_graph.bin"), "--vertexNum",
               "5", "--edgeNum", "5", "--iterations", "1"},
              "toy-graph/pagerank_test_graph.pagerank", 1e-6);
}

TEST_F(VertexCommands, SolveTheDijkstraSamples) {
  SKIP_WITHOUT_DATA();
  const auto reached_and_sum = [&](const std::string& name) {
    std::pair<int, double> total;
    const std::string path = data_file("dijkstra-mapreduce/" + name + ".txt");
    for (const auto& [vertex, distance] : values({"sssp", "-t", "dijkstra", "-g", path}, 2)) {
      if (std::isfinite(distance)) total = {total.first + 1, total.second + distance};
    }
    return total;
  };
  EXPECT_THAT(reached_and_sum("graph-lesson"), Pair(11, 1471));
  EXPECT_THAT(reached_and_sum("weighted-graph-1000"), Pair(1000, 44305));
  EXPECT_EQ(reached_and_sum("shallow-weighted-graph-1000").second, 13593);
}

TEST_F(VertexCommands, PageRankCountsALoopOnce) {
  EXPECT_THAT(values(Words{"pagerank"} + graph("1 2\n2 3\n3 1\n2 2\n")),
              ElementsAre(Pair(1, DoubleNear(0.265920, 1e-6)), Pair(2, DoubleNear(0.480056, 1e-6)),
                          Pair(3, DoubleNear(0.254024, 1e-6))));
}

TEST_F(VertexCommands, PageRankIsAsPreciseOnAMillionVertices) {
  folder_.succeed(Words{"pagerank", "--num-vertices", "1000000", "--threads", "3", "-o", "r.h5"} +
                  graph("0 1\n1 0\n"));
  const std::vector<double> scores = Result(folder_ / "r.h5").reals("score");
  const double isolated = 1 / (999998 + 2 / 0.15);
  long double sum = 0;
  for (const double score : scores) sum += score;
  EXPECT_NEAR(sum, 1, 1e-12);
  EXPECT_NEAR(scores[0], isolated / 0.15, 1e-8);
}

TEST_F(VertexCommands, PageRankAtTheEndsOfItsRanges) {
  const Words job = Words{"pagerank"} + graph("1 2\n2 1\n2 2\n");
  EXPECT_EQ(values(job + Words{"--damping", "0"}), (ByVertex{{1, 0.5}, {2, 0.5}}));
  EXPECT_EQ(values(job + Words{"--iterations", "0", "--scale", "vertices"}).at(1), 1);
  EXPECT_NEAR(values(job + Words{"--tolerance", "1e-300"}).at(1), 0.5 / 1.425, 1e-15);
  EXPECT_THAT(refusal(job + Words{"--damping", "1"}), HasSubstr("--iterations"));
  EXPECT_THAT(refusal(job + Words{"--iterations", "3", "--tolerance", "0.1"}), HasSubstr("--tol"));
  EXPECT_THAT(refusal(Words{"pagerank", "--weighted"} + graph("1 2 1e308\n1 3 1e308\n")),
              HasSubstr("rescale"));
}

TEST_F(VertexCommands, SsspOnChainsStarsAndZeroCycles) {
  const Words job{"sssp", "--source", "1"};
  EXPECT_EQ(values(job + graph("1 2\n2 3\n3 4\n")), (ByVertex{{1, 0}, {2, 1}, {3, 2}, {4, 3}}));
  EXPECT_EQ(values(job + graph("1 2 7\n1 3 0.5\n4 1 1\n")),
            (ByVertex{{1, 0}, {2, 7}, {3, 0.5}, {4, INFINITY}}));
  folder_.succeed(job + graph("1 2 0\n2 3 0\n3 1 0\n3 2 0\n") + Words{"-o", "r.h5"});
  EXPECT_THAT(Result(folder_ / "r.h5").integers("parent"), ElementsAre(-1, 1, 2));
}

TEST_F(VertexCommands, SearchesRefuseBadSourcesAndWeights) {
  for (const std::string weight : {"-1", "nan", "-"}) {
    const Words input = graph("1 2 3\n2 3 " + weight + "\n") + Words{"--source", "1"};
    EXPECT_THAT(refusal(Words{"sssp"} + input), AllOf(HasSubstr("g.txt"), HasSubstr("2")));
    EXPECT_EQ(values(Words{"bfs"} + input).at(3), 2);
  }
  EXPECT_THAT(refusal(Words{"bfs", "--source", "99"} + graph("1 2\n")), HasSubstr("99"));
  EXPECT_THAT(refusal(Words{"sssp"} + graph("1 2\n")), HasSubstr("--source"));
  EXPECT_THAT(refusal(Words{"wcc", "--weighted"} + graph("1 2 1\n")), HasSubstr("--weighted"));
}

TEST_F(VertexCommands, ComponentsAreNamedByTheUsersIds) {
  const Words job{"wcc", "-o", "-"};
  EXPECT_EQ(folder_.succeed(job + graph("9007199254740993 4000000000\n5 5\n")).out,
            "5\t5\n4000000000\t4000000000\n9007199254740993\t4000000000\n");
}

class Examples : public VertexCommands {
 protected:
  Examples() {
    for (const TestEdge& edge : effective_edges(edges_, {.undirected = true})) {
      neighbors_[edge.source].insert(edge.target);
    }
  }
  void expect_from(const std::string& example, const ByVertex& expected) const {
    for (const int ranks : {1, 3}) {
      const Outcome outcome =
          folder_.run(launcher(ranks) + Words{built("examples/" + example)} +
                      graph(as_text(edges_)) + Words{"--threads", "2", "-o", "-"});
      EXPECT_EQ(parse(outcome.out), expected) << outcome.err;
    }
  }

  TestEdges edges_ = random_edges(1, 600, 3000);
  std::map<std::int64_t, std::set<std::int64_t>> neighbors_;
};

TEST_F(Examples, WidestPath) {
  const Outcome outcome =
      folder_.run(launcher(3) + Words{built("examples/widest_path"), "--source", "1", "-o", "-"} +
                  graph("1 2 3\n1 3 80\n3 2 50\n2 4 70\n3 4 0.5\n5 1 9\n"));
  EXPECT_EQ(parse(outcome.out), (ByVertex{{1, INFINITY}, {2, 50}, {3, 80}, {4, 50}, {5, 0}}));
}

TEST_F(Examples, TwoHops) {
  ByVertex reach;
  for (const auto& [vertex, around] : neighbors_) {
    std::set<std::int64_t> near = around;
    for (const std::int64_t neighbor : around) near.merge(std::set(neighbors_.at(neighbor)));
    reach[vertex] = near.size() - near.count(vertex);
  }
  expect_from("two_hops", reach);
}

}  // namespace
}  // namespace graphbsp::testing
