#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "tests/support/graphs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::ElementsAre;
using Chances = std::map<std::int64_t, double>;

/// node2vec's definition, edge by edge. `previous` is -1 on the first hop; a dead end leads to -1.
Chances hop_chances(const TestEdges& edges, std::int64_t previous, std::int64_t here, double p,
                    double q) {
  std::set<std::int64_t> near;
  for (const TestEdge& edge : edges) {
    if (edge.source == previous) near.insert(edge.target);
  }
  Chances chances;
  double total = 0;
  for (const auto& [from, to, weight] : edges) {
    if (from != here || weight == 0) continue;
    const double bias = previous < 0 ? 1 : to == previous ? 1 / p : near.contains(to) ? 1 : 1 / q;
    chances[to] += weight * bias;
    total += weight * bias;
  }
  for (auto& [vertex, chance] : chances) chance /= total;
  return chances.empty() ? Chances{{-1, 1}} : chances;
}

/// Pearson's statistic over all hops, in standard deviations above its mean.
double deviation(const Result& result, const TestEdges& edges, double p, double q) {
  const std::vector<std::int64_t> cells = result.integers("walk");
  const std::size_t length = result.shape("walk")[1];
  std::map<std::pair<std::int64_t, std::int64_t>, Chances> counts;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (i % length == 0 || cells[i - 1] < 0) continue;
    ++counts[{i % length > 1 ? cells[i - 2] : -1, cells[i - 1]}][cells[i]];
  }
  double statistic = 0;
  double freedom = 0;
  for (auto& [state, seen] : counts) {
    const Chances chances = hop_chances(edges, state.first, state.second, p, q);
    double hops = 0;
    for (const auto& [vertex, count] : seen) {
      if (!chances.contains(vertex)) return INFINITY;
      hops += count;
    }
    for (const auto& [vertex, chance] : chances) {
      if (hops * chance < 5 || chance > 0.999) continue;
      statistic += std::pow(seen[vertex] - hops * chance, 2) / (hops * chance);
      freedom += 1 - chance;
    }
  }
  return (statistic - freedom) / std::sqrt(2 * freedom);
}

class Walk : public ::testing::Test {
 protected:
  Result run(const std::string& graph, const Words& options, int ranks = 1) {
    folder_.write("graph.txt", graph);
    const std::string output = fmt::format("{}.h5", ++runs_);
    folder_.succeed(Words{"walk", "-g", "graph.txt", "-o", output} + options, ranks);
    return Result(folder_ / output);
  }

  Folder folder_;
  int runs_ = 0;
};

TEST_F(Walk, HopsHaveTheirExactChances) {
  struct Case {
    Shape shape;
    double p;
    double q;
  };
  const std::vector<Case> cases{{{}, 1, 1},
                                {{.weighted = true}, 1, 1},
                                {{.undirected = true}, 2, 0.5},
                                {{.undirected = true, .keep_duplicates = true}, 0.25, 4},
                                {{.weighted = true}, 0.2, 0.5},
                                {{.undirected = true, .weighted = true}, 3, 1},
                                {{.weighted = true}, 40, 60}};  // most trials fail
  TestEdges edges = random_edges(1, 16, 60);
  edges.front().weight = 0;
  for (const auto& [shape, p, q] : cases) {
    Words options{"--walks",         "1000", "--length",       "12", "--p",
                  std::to_string(p), "--q",  std::to_string(q)};
    if (shape.undirected) options.emplace_back("--undirected");
    if (shape.weighted) options.emplace_back("--weighted");
    if (shape.keep_duplicates) options.emplace_back("--keep-duplicates");
    const Result result = run(as_text(edges, true), options, 2);
    const TestEdges effective = effective_edges(edges, shape);
    EXPECT_LT(deviation(result, effective, p, q), 4) << p << " " << q;
    EXPECT_GT(deviation(result, effective, 1.5 * p, q / 1.5), 4) << "the test is too weak";
  }
}

TEST_F(Walk, HopsAtAndBesideHubsHaveTheirExactChances) {
  // Two hubs share their leaves, some of which are joined in pairs. Most trials fail, so hops are
  // drawn exactly: from a hub, and from a leaf that was reached from one.
  TestEdges edges{{0, 1, 2}};
  for (int leaf = 2; leaf < 92; ++leaf) {
    edges.push_back({0, leaf, 1.0 + leaf % 3});
    edges.push_back({1, leaf, leaf == 2 ? 1e5 : 0.5});
    if (leaf % 4 == 0) edges.push_back({leaf, leaf + 1, 0.1});
  }
  for (const Shape& shape :
       {Shape{.undirected = true}, Shape{.undirected = true, .weighted = true}}) {
    Words options = words("--undirected --walks 500 --length 12 --p 20 --q 60");
    if (shape.weighted) options.emplace_back("--weighted");
    const Result result = run(as_text(edges, true), options);
    const TestEdges effective = effective_edges(edges, shape);
    EXPECT_LT(deviation(result, effective, 20, 60), 4);
    EXPECT_GT(deviation(result, effective, 30, 40), 4) << "the test is too weak";
    EXPECT_EQ(run(as_text(edges, true), options + words("--edges disk"), 3).bits(), result.bits());
  }
}

TEST_F(Walk, SameBitsOnAnyRanksThreadsAndResidence) {
  const std::string graph = as_text(random_edges(2, 3000, 30000), true);
  for (const Words& kind : {Words{"--weighted"}, Words{"--p", "0.5", "--q", "30"}}) {
    const Words options = kind + Words{"--walks", "2", "--length", "10"};
    const auto expected = run(graph, options + Words{"--threads", "1"}).bits();
    EXPECT_EQ(run(graph, options + Words{"--threads", "3"}).bits(), expected);
    EXPECT_EQ(run(graph, options + Words{"--threads", "2"}, 2).bits(), expected);
    EXPECT_EQ(run(graph, options + Words{"--edges", "disk"}, 3).bits(), expected);
    EXPECT_EQ(run(graph, options, 8).bits(), expected);
  }
}

TEST_F(Walk, LinkedEdgesGiveTheSameBits) {
  const std::string graph = as_text(random_edges(3, 300, 2000));
  const auto expect_same_as_in_a_team = [&](const std::string& edges, const Words& options) {
    EXPECT_EQ(run(edges, options).bits(), run(edges, options + words("--team-size 2"), 2).bits());
  };
  // The first corpus is too short for links.
  for (const char* kind : {"--length 5", "--walks 9", "--undirected --length 300"}) {
    SCOPED_TRACE(kind);
    expect_same_as_in_a_team(graph, words(kind));
  }
  // Offsets of 17 bits and ids of 32 leave a link too few for the degree of this hub.
  TestEdges wheel;
  constexpr std::int64_t kHub = UINT32_MAX;
  constexpr int kSpokes = 1 << 15;
  for (int leaf = 0; leaf < kSpokes; ++leaf) {
    wheel.push_back({kHub, leaf});
    if (leaf % 2 == 0) wheel.push_back({leaf, leaf + 1});
  }
  expect_same_as_in_a_team(as_text(wheel), words("--undirected --length 20"));
  EXPECT_THAT(run("4294967296 1\n1 4294967296\n", words("--source 1 --length 9 --walks 1"))
                  .integers("walk"),
              ::testing::Contains(4294967296));
}

TEST(WalkMemory, ExactHopsFetchOnlyTheEdgesThatFit) {
  SKIP_IF_SANITIZED();
  // Without triangles nearly every trial is refused.
  std::string graph;
  for (int v = 0; v < 6000; ++v) {
    graph += std::to_string(v);
    for (int i = 0; i < 500; ++i) graph += fmt::format(" {}", 6000 + (v + 11 * i) % 6000);
    graph += '\n';
  }
  const Folder folder;
  folder.write("graph.txt", graph);
  const auto walks = [&](const std::string& memory) {
    return folder
        .succeed(words("walk -g graph.txt --format neighbors --undirected --p 1000 --q 100 "
                       "--length 3 -o - --memory " +
                       memory))
        .out;
  };
  EXPECT_TRUE(walks("64M") == walks("1G"));
}

TEST_F(Walk, EndsAtADeadEndOrAnIsolatedVertex) {
  for (const char* p : {"1", "2"}) {
    const Result result =
        run("1 9007199254740993\n", {"--num-vertices", "2", "--length", "3", "--p", p}, 2);
    EXPECT_THAT(result.integers("walk"),
                ElementsAre(0, -1, -1, 1, 9007199254740993, -1, 9007199254740993, -1, -1));
  }
}

TEST_F(Walk, HugePAndQOnACycleGoBackHalfTheTime) {
  const Result result = run("0 1\n1 2\n2 3\n3 0\n", {"--undirected", "--p", "1e10", "--q", "1e10",
                                                     "--walks", "500", "--length", "12"});
  const std::vector<std::int64_t> cells = result.integers("walk");
  double returns = 0;
  for (std::size_t i = 0; i < cells.size(); ++i)
    returns += i % 12 >= 2 && cells[i] == cells[i - 2] ? 1 : 0;
  EXPECT_NEAR(returns / (2000 * 10), 0.5, 0.015);
}

TEST_F(Walk, TextHasAWalkALineInPassesOverTheSources) {
  folder_.write("graph.txt", "a b\nb c\n");
  folder_.succeed({"walk", "-g", "graph.txt", "--names", "--no-header", "--source", "b", "a",
                   "--walks", "2", "-o", "corpus.txt"},
                  2);
  std::string corpus = folder_.read("corpus.txt");
  std::replace(corpus.begin(), corpus.end(), '\t', ' ');
  EXPECT_EQ(corpus, "b c\na b c\nb c\na b c\n");
}

TEST_F(Walk, TheZigzagExampleAlternatesAndStopsByChance) {
  const TestEdges edges = effective_edges(random_edges(3, 40, 300));
  folder_.write("graph.txt", as_text(edges));
  const auto zigzag = [&](int ranks) {
    const Outcome outcome = folder_.run(
        launcher(ranks) + Words{built("examples/zigzag_walk"), "-g", "graph.txt", "--source",
                                std::to_string(edges.front().source), "--walks", "4000", "--length",
                                "7", "--stop", "0.25", "-o", "out.h5"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Result(folder_ / "out.h5").integers("walk");
  };
  const std::vector<std::int64_t> cells = zigzag(1);
  EXPECT_TRUE(zigzag(3) == cells);
  double full = 0;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (i % 7 == 0 || cells[i] < 0) continue;
    const TestEdge hop =
        i % 7 % 2 == 1 ? TestEdge{cells[i - 1], cells[i]} : TestEdge{cells[i], cells[i - 1]};
    ASSERT_TRUE(std::binary_search(edges.begin(), edges.end(), hop));
    full += i % 7 == 6 ? 1 : 0;
  }
  EXPECT_NEAR(full / 4000, 0.75 * 0.75, 0.03);
}

}  // namespace
}  // namespace graphbsp::testing
