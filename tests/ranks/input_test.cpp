// Formats, several files, names and errors, at any rank count.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/random.hpp"
#include "graphbsp/graph/names.hpp"
#include "src/io/read/pieces.hpp"
#include "tests/support/graphs.hpp"
#include "tests/support/input.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

using namespace std::string_literals;
using enum GraphFormat;
using ::testing::ElementsAre;
using ::testing::HasSubstr;

GraphOptions as(GraphFormat format) { return {.format = format, .weights = WeightUse::kIfPresent}; }
const GraphOptions guessed{.weights = WeightUse::kIfPresent};

auto refused(const std::string& part) { return ElementsAre(HasSubstr(part)); }

std::string records(const std::vector<std::uint32_t>& words) {
  return {reinterpret_cast<const char*>(words.data()), 4 * words.size()};
}

TEST(Formats, AdjacencyLists) {
  EXPECT_THAT(load_text("1 2 2 3\n# note\n2 1 3\r\n9 0", as(kAdjList)),
              ElementsAre("1>2", "1>3", "2>3", "9"));
  EXPECT_THAT(load_text("1 1 2\n2 2 3\n", as(kAdjList)), refused("line 2: the line announces 2"));
  EXPECT_THAT(load_text("1,2,3\n2,3,\n9,,\n", as(kNeighbors)),
              ElementsAre("1>2", "1>3", "2>3", "9"));
  EXPECT_THAT(load_text("a b c\nz\n", as(kNeighbors)), ElementsAre("a>b", "a>c", "z"));
  EXPECT_THAT(load_text("1 2\n2 x\n", as(kNeighbors)), refused("--names"));
}

TEST(Formats, Dijkstra) {
  GraphOptions options = as(kDijkstra);
  EXPECT_THAT(load_text("1\t1000\t2:3,3:0.5,\t1\n2\t0\t3:1\n3\t1000\t0\n4\t1000\t\n", options),
              ElementsAre("1>2:3", "1>3:0.5", "2>3:1", "4"));
  EXPECT_THAT(load_text("1\t0\t2:3\n2\t9\t1:-1\n", options),
              refused("line 2: the weight -1 is negative"));
  options.files = {shared_file("named", "c\t9\tb:1\nb\t0\ta:2\n")};
  EXPECT_THAT(load_graph(world(), options).input.sources, ElementsAre(VertexId{1}));
}

TEST(Formats, MatrixMarket) {
  const std::string banner = "%%MatrixMarket matrix coordinate ";
  EXPECT_THAT(load_text(banner + "real symmetric\n%\n4 4 2\n2 1 .5\n3 3 0\n", guessed),
              ElementsAre("1>2:0.5", "2>1:0.5", "3>3:0", "4"));
  EXPECT_THAT(load_text(banner + "pattern general\n1 2 1\n1 1\n", guessed),
              ElementsAre("*1>1", "*2", "1>*1"));
  EXPECT_THAT(load_text(banner + "pattern general\n2 2 2\n1 2\n"),
              refused("declares 2 edges, but the file has 1"));
  EXPECT_THAT(load_text(banner + "pattern general\n2 2 2\n1 2\n3 1\n"),
              refused("line 4: vertex 3 is outside"));
  EXPECT_THAT(load_text(banner + "pattern general\n5000000000 5000000000 1\n1 2\n"),
              refused("the limit is"));
  EXPECT_THAT(load_text("%%MatrixMarket matrix array real general\n1 1\n1\n"),
              refused("coordinate"));
}

TEST(Formats, DimacsAndMetis) {
  EXPECT_THAT(load_text("c roads\np sp 3 2\nc\na 1 2 7\nc x\na 1 2 8\n", guessed),
              ElementsAre("1>2:7", "1>2:8", "3"));
  EXPECT_THAT(load_text("p tw 2 1\n1 2\n", guessed), ElementsAre("1>2", "2>1"));
  EXPECT_THAT(load_text("p sp 2 1\nb 1 2 3\n"), refused("line 2"));
  EXPECT_THAT(load_text("% note\n4 2\n3\n\n% note\n 1 4\n3\n\n", guessed, "g.graph"),
              ElementsAre("1>3", "2", "3>1", "3>4", "4>3"));
  EXPECT_THAT(load_text("2 1 011 2\n8 8 2 5\n9 9 1 5\n", as(kMetis)),
              ElementsAre("1>2:5", "2>1:5"));
  EXPECT_THAT(load_text("3 1\n2\n3\n\n", as(kMetis)), refused("both ends"));
  EXPECT_THAT(load_text("3 1\n2\n1\n", as(kMetis)), refused("only 2 lines"));
  EXPECT_THAT(load_text("2 1\n2\n1\n", {.format = kMetis, .columns = "1,2"}), refused("--columns"));
}

TEST(Formats, BinaryRecords) {
  constexpr std::uint32_t kHalf = 0x3F000000;
  constexpr std::uint32_t kLikeGzip = 0x00088B1F;
  EXPECT_THAT(load_text(records({kLikeGzip, 2, UINT32_MAX, 0}), as(kBin)),
              ElementsAre("4294967295>0", "559903>2"));
  EXPECT_THAT(load_text(records({1, 2, kHalf}), as(kBinWeighted)), ElementsAre("1>2:0.5"));
  EXPECT_THAT(load_text(records({1, 2, 1}), as(kBinDegree)), ElementsAre("1>2"));
  EXPECT_THAT(load_text(records({1, 2, kHalf, 2, 3, ~0U}), as(kBinWeighted)), refused("record 2"));
  EXPECT_THAT(load_text(records({1, 2, 3}), as(kBin)), refused("record 2: the data ends"));
  EXPECT_THAT(load_text("1 2\n2 3\n", as(kBin)), refused("is text"));
  EXPECT_THAT(load_text(records({1, 2}), {}, "g.bin"), refused("--format"));
  EXPECT_THAT(load_text(records({1, 2}), {.format = kBin, .expected_edges = 2}),
              refused("--edgeNum is 2"));
}

TEST(Options, ShapeTheGraph) {
  const std::string text = "1 2\n1 2\n3 3\n";
  EXPECT_THAT(load_text(text, {.undirected = true}), ElementsAre("1>2", "2>1", "3>3"));
  EXPECT_THAT(load_text(text, {.reverse = true, .keep_duplicates = true}),
              ElementsAre("2>1", "2>1", "3>3"));
  EXPECT_THAT(load_text(text, {.vertices_file = shared_file("v", "id,age\n9,40\n1,50\n"),
                               .num_vertices = 2}),
              ElementsAre("0", "1>2", "3>3", "9"));
  EXPECT_THAT(load_text("a,b c\n", {.vertices_file = shared_file("v", "d e\n")}),
              ElementsAre("a>b c", "d e"));
  EXPECT_THAT(load_text("1.0,1.0\n", {.bipartite = true}), ElementsAre("*1>1", "1>*1"));
  EXPECT_THAT(load_text("% bip unweighted\n1 2\n"), ElementsAre("*2>1", "1>*2"));
  EXPECT_THAT(load_text("a b\n", {.num_vertices = 2}), refused("--num-vertices"));
}

TEST(Files, AFolderOfParts) {
  shared_file("parts/_SUCCESS", "done");
  shared_file("parts/.part-0.crc", "\1\2");
  shared_file("parts/part-0", "w,to,from\n5,b,a\n");
  shared_file("parts/part-1", "");
  shared_file("parts/part-2", "w,to,from\n6,c,b\n");
  const std::filesystem::path last = shared_file("parts/part-3", "7,a,c");
  const GraphOptions options{.files = {last.parent_path()}, .weights = WeightUse::kRequired};
  EXPECT_THAT(load(options), ElementsAre("a>b:5", "b>c:6", "c>a:7"));
  shared_file("parts/part-4", "1,a,b\n\n-1,a,b\n");
  EXPECT_THAT(load(options), refused("part-4, line 3"));
  EXPECT_THAT(load({.files = {last.string() + "x"}}), refused("cannot open"));
}

// Two ranks meet in the middle of the file. A comment above the lines, and one below them, push
// each of their bytes past that place.
TEST(Cuts, AtEveryByteBetweenRanks) {
  if (world().size() != 2) GTEST_SKIP();
  const std::string lines = "10,2\r\n\r\n\"3\",4.0\r5,6\n#7,8\n 9 ,1,\"x\"\r";
  for (std::size_t cut = 0; cut <= lines.size(); ++cut) {
    const auto file = [&](const std::string& last) {
      return fmt::format("0,0\n#{}\n{}0,{}\n#{}\n", std::string(2 * (lines.size() - cut), '.'),
                         lines, last, std::string(lines.size(), '.'));
    };
    EXPECT_THAT(load_text(file("0")), ElementsAre("0>0", "10>2", "3>4", "5>6", "9>1")) << cut;
    EXPECT_THAT(load_text(file("x")), refused("line 9: 'x'")) << cut;
  }
}

// A file that must be decoded is cut and dealt out by one rank; any other is sliced.
TEST(Cuts, BetweenPieces) {
  for (const char* encoding : {"", "latin1"}) {
    for (std::size_t shift = 0; shift < 5; ++shift) {
      const std::string text =
          "1 2\r\n#" + std::string(kPieceBytes - 9 - shift, '.') + "\r\n3 4\r\n5 6\r\n";
      EXPECT_THAT(load_text(text, {.encoding = encoding}), ElementsAre("1>2", "3>4", "5>6"));
      EXPECT_THAT(load_text(text + "7", {.encoding = encoding}), refused("line 5:"));
    }
  }
}

TEST(Errors, TheFirstOneHasItsTrueLine) {
  std::string text;
  for (int line = 1; line <= 300000; ++line) text += fmt::format("{} {}\n", line, line % 97);
  const std::string too_long(kMaxTableLineBytes + 1, '5');
  for (const char* encoding : {"", "latin1"}) {
    EXPECT_THAT(load_text(fmt::format("{0}1 oops\n{0}2\n", text), {.encoding = encoding}),
                refused("line 300001: 'oops'"));
    EXPECT_THAT(load_text(text + too_long + "\n2\n", {.encoding = encoding}),
                refused("line 300001: the line is longer"));
  }
}

TEST(Formats, MetisAcrossPieces) {
  constexpr int kVertices = 70000;
  std::string text = fmt::format("{} {}\n2\n", kVertices, kVertices - 1);
  for (int v = 2; v < kVertices; ++v)
    text += fmt::format("{} {}\n{}", v - 1, v + 1, v % 1000 == 0 ? "%\n" : "");
  const GraphOptions options{
      .files = {shared_file("path.metis", text + std::to_string(kVertices - 1))}};
  EXPECT_EQ(load_graph(world(), options).graph.facts().edges, 2 * (kVertices - 1));
}

TEST(Names, AreNumberedInByteOrder) {
  const int threads = thread_count();
  set_thread_count(2);
  const auto name = [](std::int64_t id) {
    return fmt::format(
        "{}{}", std::string("https://example.org/wiki/é_x").substr(0, mix(id) % 2 * 27 + 2), id);
  };
  std::string text;
  Lines expected;
  for (const TestEdge& edge : effective_edges(random_edges(1, 5000, 40000))) {
    text += fmt::format("{}\t{}\n", name(edge.source), name(edge.target));
    expected.push_back(fmt::format("{}>{}", name(edge.source), name(edge.target)));
  }
  const Graph graph = load_graph(world(), {.files = {shared_file("names", text)}}).graph;
  set_thread_count(threads);
  EXPECT_EQ(contents_of(graph), sorted(expected));

  Buffer<VertexId> ids(graph.facts().vertices);
  for (std::size_t id = 0; id < ids.size(); ++id) ids[id] = static_cast<VertexId>(id);
  NameList all = graph.names()->look_up(ids);
  for (std::size_t id = 1; id < all.size(); ++id) ASSERT_LT(all[id - 1], all[id]);
  all.push_back("ht");
  ids.push_back(kNoId);
  EXPECT_TRUE(std::ranges::equal(graph.names()->find(all), ids));
}

}  // namespace
}  // namespace graphbsp::testing
