#include "graphbsp/io/vertex_lists.hpp"

#include <gmock/gmock.h>

#include <map>
#include <random>
#include <set>

#include "graphbsp/comm/exchange.hpp"
#include "src/graph/edge_log.hpp"
#include "src/io/lists/pairs.hpp"
#include "src/walk/excluded_pairs.hpp"
#include "tests/support/input.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

Graph graph_of(const std::string& text, GraphOptions options = {}) {
  options.files = {shared_file("graph", text)};
  return load_graph(world(), options).graph;
}

std::vector<std::int64_t> plain(const Buffer<VertexId>& ids) {
  std::vector<std::int64_t> numbers;
  for (const VertexId id : ids) numbers.push_back(raw(id));
  return numbers;
}

std::vector<std::int64_t> list(const Graph& graph, const std::string& text, int side = 0) {
  return plain(read_vertex_list(graph, shared_file("list", text), {.side = side}));
}

std::string refusal(const Graph& graph, const std::string& text) {
  return refusal_of([&] { list(graph, text); });
}

std::string described(const SeedSets& sets) {
  std::string text;
  for (std::size_t set = 0; set < sets.names.size(); ++set) {
    text += fmt::format("{}:", sets.names[set]);
    for (std::uint64_t i = sets.first_member[set]; i < sets.first_member[set + 1]; ++i) {
      text += fmt::format(" {}*{}", raw(sets.vertices[i]), sets.weights[i]);
    }
    text += "; ";
  }
  return text;
}

TEST(VertexLists, OfNumbers) {
  const Graph graph = graph_of("5 70\n70 9000000000\n");
  for (const char* text :
       {"70\n5\n70\n", "id\r\n70.0\r\n\r\n5\r\n70", "My seeds\n\nnode;score\n70;0,5\n5;1\n70;2\n",
        "idx,name\n70,a\n5,b\n70,c\n", "# seeds\n70 a\n5 b\n70 c\n", ",node\n0,70\n1,5\n2,70\n"}) {
    EXPECT_THAT(list(graph, text), ElementsAre(70, 5, 70)) << text;
  }
  EXPECT_THAT(plain(find_vertices(graph, Lines{"9000000000", "5"}, "--source")),
              ElementsAre(9000000000, 5));
  EXPECT_THAT(refusal(graph, "5\n\n6\n"), HasSubstr("list, line 3: vertex 6 is not in the graph"));
  EXPECT_THAT(refusal(graph, "5\nfive\n"), HasSubstr("line 2: vertex 'five'"));
  EXPECT_THAT(refusal(graph, "5x\n5\n"), HasSubstr("line 1"));
  EXPECT_THAT(refusal(graph, "5,70,5\n"), HasSubstr("a line of its own"));
  EXPECT_THAT(refusal(graph, "rank,vertex\n5,70\n"), HasSubstr("must come first"));
  EXPECT_THAT(refusal(graph, "# none\n"), HasSubstr("lists no vertex"));
  EXPECT_THAT(refusal_of([&] { find_vertices(graph, Lines{"6"}, "--source"); }),
              HasSubstr("--source: vertex 6"));
}

TEST(VertexLists, AsPandasAndRWriteThem) {
  const Graph numbers = graph_of("4 5\n1 2\n");
  for (const char* text :
       {",0\n0,4\n1,5\n", "\"x\"\n\"1\" 4\n\"2\" 5\n", "\"\",\"x\"\n\"1\",4\n\"2\",5\n"}) {
    EXPECT_THAT(list(numbers, text), ElementsAre(4, 5)) << text;
  }
  EXPECT_THAT(refusal(numbers, "id,user_id\n1,4\n2,5\n"), HasSubstr("which column"));
  const Graph names = graph_of("#ai,ash\nash,\" elm\"\n", {.names = true});
  for (const char* text : {"x\n#ai\nash\n", "0\n#ai\nash\n", "tag,n\n#ai,1\n#note,2\nash,3\n"}) {
    EXPECT_THAT(list(names, text), ElementsAre(1, 2)) << text;
  }
  EXPECT_THAT(list(names, "\" elm\"\t0.5\nash\t0.2\n"), ElementsAre(0, 2));
}

TEST(VertexLists, AreMeasuredForThePlan) {
  const ListSize size = measure_list(shared_file("sets", "a,1\nb,2\n\na,3\n"), "", true);
  EXPECT_EQ(size.rows, 2);
  EXPECT_EQ(size.entries, 3);
}

TEST(VertexLists, LongerThanABatch) {
  std::string text;
  for (int i = 0; i < 250000; ++i) text += "1\n2\n";
  const Graph graph = graph_of("1 2\n");
  EXPECT_EQ(list(graph, text).size(), 500000);
  EXPECT_THAT(refusal(graph, text + "3\n"), HasSubstr("line 500001"));
}

TEST(VertexLists, OfNames) {
  const Graph graph = graph_of("Paris\tParis, Texas\nRoute 66\tname\nParis\tRoute\n");
  EXPECT_THAT(list(graph, "Route 66\nParis, Texas\n"), ElementsAre(3, 1));
  EXPECT_THAT(list(graph, "city,size\n\"Paris, Texas\",1\nParis,2\n"), ElementsAre(1, 0));
  EXPECT_THAT(list(graph, "Route 66,\nParis,\n"), ElementsAre(3, 0));
  EXPECT_THAT(list(graph, "Route 0.5\nParis 2\n"), ElementsAre(2, 0));
  EXPECT_THAT(list(graph, "vertex\nParis\nRoute\n"), ElementsAre(0, 2));
  EXPECT_THAT(list(graph, "name\nParis\n"), ElementsAre(4, 0));
  EXPECT_THAT(refusal(graph, "Pariss\nParis\n"), HasSubstr("line 1: vertex 'Pariss'"));
}

TEST(VertexLists, KeepDecimalsThatAreNames) {
  const Graph graph = graph_of("1 1.0\n2 2.0\n", {.names = true});
  EXPECT_THAT(list(graph, "1.0\n2.0\n2\n"), ElementsAre(1, 3, 2));
}

TEST(VertexLists, KnowSides) {
  const Graph graph = graph_of("1 1\n2 3\n", {.bipartite = true});
  EXPECT_THAT(list(graph, "1\n2.0\n"), ElementsAre(0, 1));
  EXPECT_THAT(list(graph, "1\n3\n", 1), ElementsAre(2, 3));
  EXPECT_THAT(list(graph, "2\n3\n", kEitherSide), ElementsAre(1, 3));
  EXPECT_THAT(refusal_of([&] { list(graph, "3\n1\n", kEitherSide); }),
              HasSubstr("line 2: both sides"));
  EXPECT_THAT(refusal(graph, "3\n"), HasSubstr("on side 0"));
}

TEST(SeedSets, GroupTheirMembers) {
  const Graph graph = graph_of("1 2\n2 3\n");
  for (const char* text : {"z 3 0.5\na 1\nz 2 2\n", "set;vertex;weight\nz;3;0,5\na;1;\nz;2;2\n",
                           "portfolio,asset,weight\nz,3,0.5\na,1,1\nz,2,2\n",
                           "weight,gene,set\n0.5,3,z\n1,1,a\n2,2,z\n"}) {
    const SeedSets sets = read_seed_sets(graph, shared_file("sets", text));
    ASSERT_EQ(sets.names.size(), 2);
    EXPECT_EQ(sets.names[0], "z");
    EXPECT_THAT(std::vector(sets.first_member.begin(), sets.first_member.end()),
                ElementsAre(0, 2, 3));
    EXPECT_THAT(plain(sets.vertices), ElementsAre(3, 2, 1));
    EXPECT_THAT(std::vector(sets.weights.begin(), sets.weights.end()), ElementsAre(0.5, 2, 1));
  }
  const auto refusal = [&](const std::string& text) {
    return refusal_of([&] { read_seed_sets(graph, shared_file("sets", text)); });
  };
  EXPECT_THAT(refusal("a 1 1\nb 2 0\n"), HasSubstr("set 'b' add up to 0"));
  EXPECT_THAT(refusal("a 1,2,3\nb 2,3\n"), HasSubstr("'a 1' | '2' | '3'"));
  EXPECT_EQ(read_seed_sets(graph, shared_file("sets", "a 1,2\na 1,3\n")).names[0], "a 1");
  EXPECT_THAT(refusal("set,gene,weight\na,1\na,2,0.1\n"),
              HasSubstr("line 2: the weight is missing"));
  EXPECT_THAT(refusal("node,community\n3,1\n2,1\n"), HasSubstr("which column names the sets"));
  EXPECT_THAT(refusal("node,weight\n1,2\n3,1\n"), HasSubstr("column of the sets is missing"));
  EXPECT_EQ(read_seed_sets(graph, shared_file("sets", "1,2\n1.0,3\n")).names.size(), 2);
  EXPECT_THAT(refusal("a 1 1\nb 2 -1\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal("a 4 1\n\nb 1\nb 2\n"), HasSubstr("line 1: vertex 4"));
  EXPECT_THAT(refusal("a 1\nb 4\n"), HasSubstr("line 2: vertex 4"));
  EXPECT_THAT(refusal("a 1\nb 1 2 3\n"), HasSubstr("line 2"));
  EXPECT_THAT(refusal("set,gene,fold,t\na,1,2,3\n"), HasSubstr("`weight`"));
}

TEST(SeedSets, TakeOnlyWeightsForWeights) {
  const Graph graph = graph_of("1 2\n");
  for (const auto& [text, weight] : {std::pair{"set,gene,year\na,1,1999\n", 1},
                                     {"set,gene,rank\na,1,7\n", 1},
                                     {"gs_name,gene_symbol,entrez_gene\na,1,7157\n", 1},
                                     {"set,gene,remark\na,1,new\n", 1},
                                     {"set,gene,remark,fold\na,1,new,3\n", 3},
                                     {"set,gene,fold,t,weight\na,1,2,3,4\n", 4}}) {
    EXPECT_EQ(read_seed_sets(graph, shared_file("sets", text)).weights[0], weight) << text;
  }
}

TEST(Missing, AreCountedAndRefusedOrSkipped) {
  const Graph graph = graph_of("ash elm\nelm fir\n");
  const std::string path = shared_file("list", "ash\nbox\nfir\ngum\nbox\n");
  EXPECT_THAT(refusal_of([&] { read_vertex_list(graph, path, {.missing = Missing::kRefuse}); }),
              AllOf(HasSubstr("line 2"), HasSubstr("3 of 5 listed vertices: 'box', 'gum'."),
                    HasSubstr("--missing skip")));
  std::string notes;
  const ListOptions skip{.missing = Missing::kSkip,
                         .note = [&](const auto& line) { notes += line; }};
  EXPECT_THAT(plain(read_vertex_list(graph, path, skip)), ElementsAre(0, 2));
  EXPECT_THAT(world().broadcast(notes), HasSubstr("3 of 5 listed vertices: 'box', 'gum'"));
  EXPECT_THAT(plain(find_vertices(graph, Lines{"x", "elm"}, "--source", skip)), ElementsAre(1));
  EXPECT_THAT(refusal_of([&] { find_vertices(graph, Lines{"x", "y"}, "--source", skip); }),
              HasSubstr("2 of 2"));

  const SeedSets sets = read_seed_sets(
      graph, shared_file("sets", "a ash 1\nb box 1\nc fir 2\na gum 5\nc elm 3\n"), skip);
  EXPECT_EQ(described(sets), "a: 0*1; c: 2*2 1*3; ");
}

TEST(SeedSets, InGmt) {
  const Graph graph = graph_of("ash elm\nelm fir\n");
  const auto read = [&](const std::string& text) {
    return described(read_seed_sets(graph, shared_file("sets.GMT", text)));
  };
  EXPECT_EQ(read("Set, one\thttp://x y\tash\tfir\tash\t\r\n\r\n1.0\t\telm\r\n1\tna\tfir"),
            "Set, one: 0*1 2*1; 1.0: 1*1; 1: 2*1; ");
  EXPECT_THAT(refusal_of([&] { read("a\tna\tash\nb,na,elm\n"); }), HasSubstr("line 2"));
  EXPECT_THAT(refusal_of([&] { read("a\tna\tash\na\tna\telm\n"); }), HasSubstr("twice"));
}

/// Each row's excluded vertices over all ranks, as "source>vertex" in ids.
Lines excluded(const Graph& graph, const std::string& text, const SourceFlags& flags, int side) {
  Run run(graph);
  Sources sources(run, flags);
  const ExcludedPairs pairs(run, shared_file("pairs", text), sources, flags, side);
  SourceWindow window;
  sources.append(0, sources.size(), window);
  pairs.apply(window);
  const RowVertices& rows = window.starts.excluded;
  Buffer<Edge> mine;
  for (std::size_t row = 0; row < sources.size(); ++row) {
    for (const VertexNumber vertex : rows[row]) {
      EXPECT_TRUE(graph.owns(vertex));
      mine.push_back({window.labels[row], graph.id(graph.local(vertex))});
    }
  }
  Lines lines;
  for (const Edge& pair : all_gather<Edge>(world(), mine).records) {
    lines.push_back(fmt::format("{}>{}", raw(pair.source), raw(pair.target)));
  }
  return sorted(lines);
}

TEST(Pairs, ReachTheOwnersOfTheirVertices) {
  constexpr int kVertices = 300;
  std::string ring;
  for (int v = 0; v < kVertices; ++v) ring += fmt::format("{} {}\n", v, (v + 1) % kVertices);
  std::mt19937 random(7);
  std::string text = "user,item,rating\n";
  std::set<std::string> expected;
  for (int i = 0; i < 80000; ++i) {
    const auto source = random() % 20;
    const auto vertex = random() % (kVertices + 2);
    text += fmt::format("{},{},4.5\n", source, vertex);
    if (vertex < kVertices) expected.insert(fmt::format("{}>{}", source, vertex));
  }
  const Graph graph = graph_of(ring);
  EXPECT_EQ(excluded(graph, text, {.list = "all", .missing = Missing::kSkip}, 0),
            Lines(expected.begin(), expected.end()));
  EXPECT_THAT(refusal_of([&] { excluded(graph, text, {.list = "all"}, 0); }),
              HasSubstr("of 80,000 pairs: 300, 301. Give --missing skip"));
}

TEST(Pairs, ColumnsAreMatchedByTheGraphsHeadings) {
  const auto read = [](const std::string& graph_top, const std::string& pairs_top, int side) {
    const LoadedGraph loaded = load_graph(
        world(), {.files = {shared_file("graph", graph_top + "1,1\n2,2\n")}, .bipartite = true});
    const Buffer<std::uint64_t> mine =
        read_pairs(loaded.graph, shared_file("pairs", pairs_top + "1,2\n"),
                   {nullptr, 1 - side, headings_of_ends(loaded.input)}, {.side = side});
    // The ids are 0 and 1 on side 0, and 2 and 3 on side 1.
    const auto vertex = static_cast<VertexNumber>(mine.empty() ? 0 : mine[0]);
    return world().sum(mine.empty() ? 0 : raw(loaded.graph.id(loaded.graph.local(vertex))));
  };
  for (const char* top : {"", "user,item\n", "source,target\n", "who,what\n"})
    EXPECT_EQ(read("user,item\n", top, 0), 3) << top;
  for (const char* top : {"item,user\n", "MovieId,UserId\n", "item,who\n", "vertex,source\n"})
    EXPECT_EQ(read("user,item\n", top, 0), 2) << top;
  EXPECT_EQ(read("bait,prey\n", "prey,bait\n", 0), 2);
  EXPECT_EQ(read("item,user\n", "item,user\n", 0), 3);
  EXPECT_EQ(read("item,user\n", "item,user\n", 1), 0);
  EXPECT_EQ(read("source,target\n", "source,target\n", 1), 1);
  EXPECT_THAT(refusal_of([&] { read("", "item,user\n", 0); }), HasSubstr("holds the sources"));
}

TEST(Pairs, KnowSidesAndSets) {
  const Graph graph = graph_of("1 1\n2 3\n", {.bipartite = true});
  EXPECT_THAT(excluded(graph, "1 3\n2 1\n1 3\n", {.list = "all"}, 1), ElementsAre("0>3", "1>2"));
  const SourceFlags sets{.seed_sets = shared_file("sets", "cart 1\nwish 3\n"), .side = 1};
  EXPECT_THAT(excluded(graph, "wish 1\nwish 3\n", sets, 1), ElementsAre("1>2", "1>3"));
  EXPECT_THAT(refusal_of([&] { excluded(graph, "wish 1\nbag 3\n", sets, 1); }), HasSubstr("'bag'"));
}

}  // namespace
}  // namespace graphbsp::testing
