#include <gmock/gmock.h>

#include <fmt/format.h>

#include "tests/support/ppr_oracle.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

class Ppr : public ::testing::Test {
 protected:
  Result run(const std::string& graph, const Words& options, int ranks = 1) {
    folder_.write("graph.txt", graph);
    const std::string output = fmt::format("{}.h5", ++runs_);
    folder_.succeed(Words{"ppr", "-g", "graph.txt", "-o", output} + options, ranks);
    return Result(folder_ / output);
  }
  std::string refusal(const Words& options) {
    folder_.write("graph.txt", "1 2\n2 3\n");
    const Outcome outcome = folder_.graphbsp(Words{"ppr", "-g", "graph.txt", "--quiet"} + options);
    EXPECT_EQ(outcome.status, 2);
    return outcome.err;
  }

  Folder folder_;
  int runs_ = 0;
};

TEST_F(Ppr, ThreeVerticesOnEightRanks) {
  const Result result = run("1 2\n3 1\n", {"--source", "2", "1", "--top", "3"}, 8);
  EXPECT_THAT(result.integers("source"), ElementsAre(2, 1));
  EXPECT_THAT(result.integers("vertex"), ElementsAre(2, -1, -1, 1, 2, -1));
  EXPECT_THAT(result.reals("score"),
              ElementsAre(1, 0, 0, DoubleNear(1 / 1.85, 1e-6), DoubleNear(0.85 / 1.85, 1e-6), 0));
}

TEST_F(Ppr, AllSourcesComeInIdOrderWithTheSameBitsEverywhere) {
  const std::string graph = as_text(random_edges(1, 700, 5000));
  const Words options{"--sources", "all", "--walks", "100", "--top", "10", "--restart", "0.3"};
  const Result expected = run(graph, options + Words{"--threads", "1"});
  const std::vector<std::int64_t> sources = expected.integers("source");
  EXPECT_EQ(sources.size(), expected.number("vertices"));
  EXPECT_TRUE(std::is_sorted(sources.begin(), sources.end()));
  EXPECT_EQ(run(graph, options + Words{"--threads", "3"}).bits(), expected.bits());
  EXPECT_EQ(run(graph, options + Words{"--threads", "2"}, 2).bits(), expected.bits());
  EXPECT_EQ(run(graph, options + Words{"--edges", "disk"}, 3).bits(), expected.bits());
  EXPECT_EQ(run(graph, options, 8).bits(), expected.bits());
}

TEST_F(Ppr, AHubThatDrawsMostWalkersFitsATinyBudget) {
  SKIP_IF_SANITIZED();
  TestEdges edges = random_edges(2, 20000, 40000);
  for (int v = 0; v < 60000; ++v) edges.insert(edges.end(), {{v, 0}, {0, v}});
  const Words options{"--first-source", "0", "--num-sources", "300", "--walks", "1e3"};
  const Result tight =
      run(as_text(edges), options + Words{"--memory", "72M", "--edges", "disk"}, 2);
  EXPECT_EQ(tight.bits(), run(as_text(edges), options).bits());
  EXPECT_LE(tight.number("peak_bytes_max"), 72 << 20);
}

TEST_F(Ppr, MemoryFollowsTheWorkAsked) {
  SKIP_IF_SANITIZED();
  const std::string dense = as_text(random_edges(5, 1000, 60000));
  run(dense, words("--num-sources 100 --method push --epsilon 1e-6 --restart 0.5 --memory 64M"), 3);
  run(dense, words("--num-sources 10 --max-steps 2 --restart 0.0001 --memory 64M"));

  const std::string sparse = as_text(random_edges(6, 1200, 4000));
  const Words verify = words("--sources all --top all --walks 20 --restart 0.7 --verify 1200");
  const Result tight = run(sparse, verify + Words{"--memory", "64M"});
  const Result roomy = run(sparse, verify);
  for (const char* name : {"verified_sources", "verified_precision", "verified_score_error"}) {
    EXPECT_EQ(tight.number(name), roomy.number(name));
  }
}

TEST_F(Ppr, ATopBeyondTheVerticesIsOnlyPadding) {
  SKIP_IF_SANITIZED();
  EXPECT_THAT(run("1 2\n", words("--source 1 2 1 --top 3"), 3).integers("vertex"),
              ElementsAre(1, 2, -1, 2, -1, -1, 1, 2, -1));
  const auto text = [&](const std::string& top) {
    return folder_.succeed(words("ppr -g graph.txt --sources all --memory 64M -o - --top " + top))
        .out;
  };
  EXPECT_EQ(text("4000000000"), text("2"));
}

TEST_F(Ppr, ARangeTakesTheExistingIds) {
  const std::string graph = "5 4000000000\n4000000000 9007199254740993\n9007199254740993 5\n7 5\n";
  const Result result = run(graph, {"--first-source", "6", "--num-sources", "2", "--top", "1"}, 3);
  EXPECT_THAT(result.integers("source"), ElementsAre(7, 4000000000));
  EXPECT_THAT(run(graph, {"-f", "8", "-s", "9"}, 2).integers("source"),
              ElementsAre(4000000000, 9007199254740993));
}

TEST_F(Ppr, DrunkardMobsCommandRunsAsTyped) {
  folder_.write("chain.txt", "0 1\n1 2\n2 3\n3 4\n4 5\n5 6\n6 7\n");
  const Words typed{"ppr",
                    "--graph=chain.txt",
                    "--nshards=4",
                    "--niters=5",
                    "--nsources=10000",
                    "--firstsource=0",
                    "--walkspersource=4000"};
  folder_.succeed(typed);
  const std::vector<std::int64_t> vertices = Result(folder_ / "chain.ppr.h5").integers("vertex");
  EXPECT_THAT(std::vector(vertices.begin(), vertices.begin() + 5), ElementsAre(2, 3, 4, 5, -1));

  folder_.succeed(typed + Words{"--output-format", "drunkardmob", "--top", "1", "-o", "top.bin"});
  const std::string first_row("\0\0\0\0\0\0\0\2\0\0\x0B\x4A", 12);  // 4000 x 0.85^2 = 0xB4A
  EXPECT_THAT(folder_.read("top.bin"), StartsWith(first_row));
}

TEST_F(Ppr, DampingIsTheRestartsComplement) {
  const std::string graph = as_text(random_edges(3, 100, 600));
  const Words options{"--sources", "all", "--method", "push"};
  EXPECT_EQ(run(graph, options + Words{"--damping", "0.85"}).bits(), run(graph, options).bits());
}

TEST_F(Ppr, SeedSetsGiveExactFullVectorsOfNamedVertices) {
  folder_.write("sets.txt", "ends a 3\nmiddle b\nends c 1\n");
  const Result result = run("a b 1\nb c 3\nc a 1\nb a 1\n",
                            {"--names", "--weighted", "--seed-sets", "sets.txt", "--method",
                             "exact", "--top", "all", "--restart", "0.7"},
                            2);
  EXPECT_THAT(result.texts("set_names"), ElementsAre("ends", "middle"));
  const TestEdges edges{{0, 1, 1}, {1, 2, 3}, {2, 0, 1}, {1, 0, 1}};
  const std::vector<Scores> exact{ppr_oracle(edges, {{0, 3}, {2, 1}}, 0.7),
                                  ppr_oracle(edges, {{1, 1}}, 0.7)};
  const std::vector<std::int64_t> vertices = result.integers("vertex");
  ASSERT_EQ(vertices.size(), 6);
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    EXPECT_NEAR(result.reals("score")[i], exact[i / 3].at(vertices[i]), 2e-7);
  }
}

TEST_F(Ppr, UnseenItemsOfABipartiteGraph) {
  folder_.write("ratings.csv", "user,item,rating\n1,1,5\n1,2,1\n2,1,5\n2,3,4\n3,2,2\n3,4,1\n");
  folder_.succeed(
      {"ppr", "-g", "ratings.csv", "--bipartite", "--weighted", "--source", "1", "--only-side", "1",
       "--exclude", "source,neighbors", "--top", "all", "-o", "items.tsv"},
      2);
  EXPECT_THAT(folder_.read("items.tsv"),
              ::testing::MatchesRegex("1\t3\t[0-9.]+\t1\n1\t4\t[0-9.]+\t1\n"));
}

TEST_F(Ppr, OnlyListedVerticesAreRanked) {
  folder_.write("only.txt", "4\n3\n4\n");
  const Result result =
      run("1 2\n2 3\n3 4\n", {"--source", "1", "--only", "only.txt", "--top", "all"}, 3);
  EXPECT_THAT(result.integers("vertex"), ElementsAre(3, 4));
  EXPECT_NEAR(result.reals("score")[0], ppr_oracle({{1, 2}, {2, 3}, {3, 4}}, {{1, 1}}).at(3), 1e-6);
}

TEST_F(Ppr, VerifyAgreesWithAnOracle) {
  const TestEdges edges = effective_edges(random_edges(4, 300, 2000));
  const std::int64_t source = edges.front().source;
  const Result result = run(as_text(edges),
                            {"--source", std::to_string(source), "--walks", "200", "--no-refine",
                             "--top", "20", "--verify", "5"},
                            3);
  const Scores exact = ppr_oracle(edges, {{source, 1}});
  std::vector<double> falling;
  for (const auto& [vertex, score] : exact) falling.push_back(score);
  std::sort(falling.rbegin(), falling.rend());
  double hits = 0;
  double error = 0;
  for (std::size_t i = 0; i < 20; ++i) {
    const double score = exact.at(result.integers("vertex")[i]);
    hits += score >= falling[19] * (1 - 1e-4) ? 1 : 0;
    error += std::abs(result.reals("score")[i] - score) / score;
  }
  EXPECT_LT(hits, 20);
  EXPECT_NEAR(result.number("verified_precision"), hits / 20, 1e-9);
  EXPECT_NEAR(result.number("verified_score_error"), error / 20, 1e-5);
}

TEST_F(Ppr, RecordsTheEffortAndEachRowsPrecision) {
  const std::string graph = as_text(random_edges(7, 400, 3000));
  const auto with = [&](const std::string& options) {
    return run(graph, words("--num-sources 20 --top 10 " + options), 2);
  };
  const Result promised = with("--precision 0.99 --verify 20");
  EXPECT_THAT(promised.reals("precision"), ::testing::Each(::testing::Ge(0.99)));
  EXPECT_GE(promised.number("verified_share"), 0.99);
  EXPECT_EQ(promised.text("method"), "auto");
  EXPECT_FALSE(promised.attributes().contains("walks"));

  const Result fixed = with("--no-refine");
  EXPECT_EQ(fixed.number("walks"), 4000);
  EXPECT_EQ(fixed.reals("precision").size(), 20);
  EXPECT_FALSE(fixed.attributes().contains("precision"));
  EXPECT_EQ(with("--epsilon 1e-3").text("method"), "push");
  EXPECT_FALSE(with("--method exact").bits().contains("precision"));
  EXPECT_EQ(with("--normalize 0.5").bits(), with("--normalize sqrt-degree").bits());
}

TEST_F(Ppr, NeighborsAndPairsAreLeftOut) {
  const std::string graph = "1 2\n2 3\n3 4\n4 5\n";
  folder_.write("seen.txt", "1 4\n2 5\n2 2\n");
  const auto rows = [&](const std::string& options) {
    return run(graph, words("--source 1 2 --top 3 " + options), 3).integers("vertex");
  };
  for (const std::string method : {" --method auto", " --walks 100", " --method push"}) {
    EXPECT_THAT(rows("--exclude neighbors" + method), ElementsAre(1, 3, 4, 2, 4, 5));
    EXPECT_THAT(rows("--exclude neighbors --exclude-pairs seen.txt" + method),
                ElementsAre(1, 3, 5, 4, -1, -1));
  }
}

TEST_F(Ppr, TheCentreOfAStarIsRightByPush) {
  folder_.succeed(words("generate star --scale 14 -o star.txt"));
  folder_.succeed(words("ppr -g star.txt --source 0 --method push --top 3 -o star.h5"));
  const double leaf = 0.85 / 1.85 / 16383;
  EXPECT_THAT(Result(folder_ / "star.h5").reals("score"),
              ElementsAre(DoubleNear(1 / 1.85, 0.02), DoubleNear(leaf, leaf / 20), ::testing::_));
}

TEST_F(Ppr, ATinyRestartTakesLittleMemory) {
  SKIP_IF_SANITIZED();
  const Result result = run(as_text(random_edges(8, 3000, 30000)),
                            words("--num-sources 10 --undirected --restart 0.0001 --memory 64M"));
  EXPECT_THAT(result.reals("precision"), ::testing::Each(::testing::Ge(0.95)));
}

TEST_F(Ppr, ACheckpointOfTheFirstReleaseFinishesWithItsFixedEffort) {
  folder_.succeed(words("generate social --scale 11 --edge-factor 4 -o g.txt"));
  std::filesystem::copy(source_file("tests/data/checkpoint-1/ppr"), folder_ / "saved");
  const Words command = words("ppr -g g.txt --sources all --top 2");
  const Outcome other =
      folder_.graphbsp(command + words("--precision 0.9 --checkpoint saved -o x.h5"));
  EXPECT_EQ(other.status, 2);

  EXPECT_THAT(folder_.succeed(command + words("--checkpoint saved -o resumed.h5"), 2).err,
              HasSubstr("finishes as --walks 4000"));
  folder_.succeed(command + words("--walks 4000 -o whole.h5"));
  const Result resumed(folder_ / "resumed.h5");
  EXPECT_GT(resumed.number("resumed"), 0);
  EXPECT_EQ(resumed.number("walks"), 4000);
  EXPECT_EQ(resumed.integers("vertex"), Result(folder_ / "whole.h5").integers("vertex"));
  EXPECT_EQ(resumed.reals("score"), Result(folder_ / "whole.h5").reals("score"));
}

TEST_F(Ppr, RefusesWhatItCannotHonour) {
  EXPECT_THAT(refusal({}), HasSubstr("--source"));
  EXPECT_THAT(refusal({"--source", "1", "77"}), HasSubstr("77"));
  EXPECT_THAT(refusal({"--first-source", "4"}), HasSubstr("from 4 upwards"));
  EXPECT_THAT(refusal({"--source", "1", "--sources", "all"}), HasSubstr("--sources"));
  EXPECT_THAT(refusal(words("--source 1 --walks 9 --epsilon 1e-5")), HasSubstr("--method push"));
  for (const std::string fixed : {"--walks 9", "--no-refine", "--niters 2", "--epsilon 1e-5",
                                  "--method exact", "--output-format drunkardmob"}) {
    EXPECT_THAT(refusal(words("--source 1 --precision 0.9 " + fixed)),
                HasSubstr("fixes the effort"));
  }
  EXPECT_THAT(refusal(words("--source 1 --precision 1")), HasSubstr("--precision"));
  EXPECT_THAT(refusal(words("--source 1 --normalize sqrt")), HasSubstr("sqrt-degree"));
  EXPECT_THAT(refusal({"--source", "1", "--method", "exact", "--walks", "9"}),
              HasSubstr("--method walks"));
  EXPECT_THAT(refusal({"--source", "1", "--restart", "0"}), HasSubstr("--restart"));
  EXPECT_THAT(refusal({"--source", "1", "--top", "0"}), HasSubstr("--top"));
  EXPECT_THAT(refusal({"--source", "1", "--only-side", "1"}), HasSubstr("bipartite"));
  EXPECT_THAT(refusal({"--source", "1", "-u", "rmi://host"}), HasSubstr("own the sources"));
  EXPECT_THAT(folder_.list(), ElementsAre("graph.txt"));
}

TEST_F(Ppr, DefaultsArePreciseOnRealGraphs) {
  SKIP_WITHOUT_DATA();
  for (const char* name : {"CA-GrQc.txt", "as20graph.txt", "p2p-Gnutella08.txt", "wiki-Vote.txt"}) {
    folder_.succeed({"ppr", "-g", data_file(std::string("snap/") + name), "--sources", "all",
                     "--part", "1/100", "--verify", "200", "-o", "real.h5"});
    const Result result(folder_ / "real.h5");
    EXPECT_GE(result.number("verified_precision"), 0.95) << name;
    EXPECT_LE(result.number("verified_score_error"), 0.06) << name;
  }
}

}  // namespace
}  // namespace graphbsp::testing
