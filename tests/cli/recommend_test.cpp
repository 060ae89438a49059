#include <gmock/gmock.h>

#include <set>

#include "jobs/recommend/authorities.hpp"
#include "tests/support/ppr_oracle.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"

namespace graphbsp::testing {
namespace {

using Ranked = std::vector<std::pair<double, std::int64_t>>;

/// By falling score, then rising id.
Ranked ranked(const Scores& scores) {
  Ranked order;
  for (const auto& [vertex, score] : scores) order.emplace_back(-score, vertex);
  std::sort(order.begin(), order.end());
  return order;
}

Scores salsa_oracle(const TestEdges& edges, std::int64_t source, std::size_t circle) {
  std::set<std::int64_t> hubs;
  for (const auto& [score, vertex] : ranked(ppr_oracle(edges, {{source, 1}}))) {
    if (hubs.size() < circle) hubs.insert(vertex);
  }
  TestEdges links;
  Scores out_weight;
  Scores in_weight;
  for (const TestEdge& edge : edges) {
    if (!hubs.contains(edge.source)) continue;
    links.push_back(edge);
    out_weight[edge.source] += edge.weight;
    in_weight[edge.target] += edge.weight;
  }
  Scores authority;
  for (const auto& [vertex, weight] : in_weight) authority[vertex] = 1.0 / in_weight.size();
  for (int round = 0; round < 4; ++round) {
    Scores hub;
    for (const auto& [from, to, weight] : links)
      hub[from] += authority[to] * weight / in_weight[to];
    authority.clear();
    for (const auto& [from, to, weight] : links)
      authority[to] += hub[from] * weight / out_weight[from];
  }
  authority.erase(source);
  for (const TestEdge& edge : edges) {
    if (edge.source == source) authority.erase(edge.target);
  }
  return authority;
}

TEST(Recommend, AgreesWithASerialSalsa) {
  const Folder folder;
  const TestEdges edges = random_edges(1, 200, 2500);
  folder.write("graph.txt", as_text(edges, true));
  const std::int64_t source = edges.front().source;
  for (const bool weighted : {false, true}) {
    folder.succeed(Words{"recommend", "-g", "graph.txt", "--source", std::to_string(source),
                         "--circle", "30", "--method", "exact", "-o", "out.h5"} +
                       (weighted ? Words{"--weighted"} : Words{}),
                   3);
    const Result result(folder / "out.h5");
    const Ranked expected =
        ranked(salsa_oracle(effective_edges(edges, {.weighted = weighted}), source, 30));
    ASSERT_EQ(result.integers("vertex").size(), 10);
    for (std::size_t i = 0; i < 10; ++i) {
      EXPECT_EQ(result.integers("vertex")[i], expected[i].second);
      EXPECT_NEAR(result.reals("score")[i], -expected[i].first, 1e-8);
    }
  }
}

TEST(Recommend, SameBitsOnAnyRanksAndThreads) {
  const Folder folder;
  folder.write("graph.txt", as_text(random_edges(2, 400, 3000)));
  const auto bits = [&](int ranks, const Words& options) {
    folder.succeed(Words{"recommend", "-g", "graph.txt", "--sources", "all", "--walks", "200",
                         "--restart", "0.3", "-o", "out.h5"} +
                       options,
                   ranks);
    return Result(folder / "out.h5").bits();
  };
  const auto expected = bits(1, {"--threads", "1"});
  EXPECT_EQ(bits(2, {"--threads", "2"}), expected);
  EXPECT_EQ(bits(3, {"--edges", "disk"}), expected);
  EXPECT_EQ(bits(8, {}), expected);
}

TEST(Recommend, LongRowsAndWideCirclesFitLittleMemory) {
  SKIP_IF_SANITIZED();
  const Folder folder;
  folder.write("graph.txt", as_text(random_edges(3, 500, 2000)));
  const auto run = [&](const std::string& options) {
    return folder.succeed(words("recommend -g graph.txt --walks 50 --memory 64M " + options)).out;
  };
  run("--sources all --circle 5 --top 8000 -o out.h5");
  EXPECT_EQ(run("--num-sources 3 --circle 4000000000 --top 4000000000 -o -"),
            run("--num-sources 3 --circle 500 --top all -o -"));
}

TEST(Recommend, RefusesWeightsThatItCannotDivideBy) {
  const Folder folder;
  folder.write("graph.txt", "1 2 1\n2 1 1\n2 3 1e-320\n");
  const Outcome outcome = folder.graphbsp(words("recommend -g graph.txt --weighted --source 1"));
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, ::testing::HasSubstr("rescale"));
}

TEST(Recommend, UsersOfABipartiteGraphGetItems) {
  const Folder folder;
  folder.write("graph.txt", "ann tea\nbob tea\nbob jam\ncy jam\n");
  folder.succeed({"recommend", "-g", "graph.txt", "--bipartite", "--no-header", "--source", "ann",
                  "-o", "out.tsv"});
  EXPECT_THAT(folder.read("out.tsv"), ::testing::MatchesRegex("ann\tjam\t[0-9.]+\t1\n"));
}

TEST(Authorities, AreNumberedAlikeByTableAndByHashing) {
  const std::vector<std::uint32_t> targets{9, 3, 9, 7, 3};
  for (const std::size_t vertices : {10, 1000}) {
    Authorities authorities;
    authorities.reset(targets.size(), vertices);
    std::vector<std::uint32_t> entries(targets.size());
    authorities.add(std::span(targets).first(2), entries.data());
    authorities.add(std::span(targets).subspan(2), &entries[2]);
    ASSERT_EQ(authorities.size(), 3);
    for (std::size_t i = 0; i < targets.size(); ++i)
      EXPECT_EQ(authorities.vertex(entries[i]), targets[i]);
    authorities.find({{4, 7}}, entries.data());
    EXPECT_EQ(entries[0], 3);
    EXPECT_EQ(entries[1], entries[3]);
  }
}

}  // namespace
}  // namespace graphbsp::testing
