// Input through the program: compression, pipes, memory caps and real graphs.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/graphs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::HasSubstr;

const Words partition{"partition", "-o", "out.h5", "--graph"};

/// The datasets that are the graph itself.
auto graph_bits(const Folder& folder) {
  auto bits = Result(folder / "out.h5").bits();
  for (const char* name : {"notes", "facts", "checksums"}) bits.erase(name);
  return bits;
}

void expect_refused(const Outcome& outcome, const std::string& cause) {
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

TEST(Input, CompressedFilesAreWholeOrRefused) {
  const Folder folder;
  const std::string text = as_text(random_edges(1, 5000, 60000));
  folder.write("g.txt", text);
  folder.succeed(partition + Words{"g.txt"});
  const auto plain = graph_bits(folder);
  for (const std::string program : {"gzip", "bzip2", "xz", "zstd"}) {
    // Two members, as parallel compressors write them, that meet inside a line.
    const std::string packed = folder.run({program, "-1c"}, text.substr(0, 1001)).out +
                               folder.run({program, "-1c"}, text.substr(1001)).out;
    folder.succeed(partition + Words{folder.write("packed", packed)}, program == "gzip" ? 3 : 1);
    EXPECT_EQ(graph_bits(folder), plain) << program;
    folder.write("packed", packed.substr(0, packed.size() - 2));
    expect_refused(folder.graphbsp(partition + Words{"packed"}), "packed is truncated");
    std::string damaged = packed;
    damaged[damaged.size() - (program == "gzip" ? 6 : 3)] ^= 0x10;
    folder.write("packed", damaged);
    expect_refused(folder.graphbsp(partition + Words{"packed"}), program + " data is damaged");
  }
}

TEST(Input, StandardInputAndSeveralStreams) {
  const Folder folder;
  const std::string first = as_text(random_edges(2, 5000, 90000));
  const std::string second = as_text(random_edges(3, 500, 900));
  folder.succeed(partition + Words{folder.write("all", first + second)});
  const auto plain = graph_bits(folder);
  folder.write("second.gz", folder.run({"gzip"}, second).out);
  for (const int ranks : {1, 3}) {
    EXPECT_EQ(
        folder.graphbsp(partition + Words{"-", "second.gz", "--threads", "2"}, ranks, first).status,
        0);
    EXPECT_EQ(graph_bits(folder), plain);
  }
  expect_refused(folder.graphbsp(partition + Words{"pipein"}, 2, first + "x y\n"),
                 "standard input, line 90001");
}

TEST(Input, LimitsHoldUnderAMemoryCap) {
  const Folder folder;
  const Words capped = Words{"partition", "-o", "out.h5", "--memory", "400M", "--graph"};
  folder.write("huge.gr", "p tw 4000000000 1\n1 2\n");
  expect_refused(folder.graphbsp(capped + Words{"huge.gr"}), "declares 4000000000 vertices");
  folder.write("huge.zst", "\x28\xB5\x2F\xFD\xA0\x35\x2C\x61\x74\x74");  // a window of 1.8 GiB
  expect_refused(folder.graphbsp(capped + Words{"huge.zst"}), "--memory to unpack");
  const Words endless_line{"sh", "-c", "(echo 1 2; yes '3 ' | tr -d '\\n') | \"$@\"", "sh",
                           built("graphbsp")};
  for (const std::string format : {"edgelist", "neighbors"}) {
    expect_refused(folder.run(endless_line + capped + Words{"-", "--format", format}),
                   "line 2: the line is longer");
  }
}

TEST(Input, AClosedStandardInputIsRefused) {
  const Folder folder;
  expect_refused(folder.run(Words{"sh", "-c", "exec \"$@\" <&-", "sh", built("graphbsp")} +
                            partition + Words{"-"}),
                 "standard input");
}

TEST(Partition, KeepsRepeatsOrTheirRule) {
  const Folder folder;
  folder.write("g.txt", "1 2 3\n1 2 5\n");
  const Words sssp{"sssp", "--graph", "out.h5", "--source", "1", "-o", "-"};
  folder.succeed(partition + Words{"g.txt"});
  EXPECT_THAT(folder.succeed(sssp).out, HasSubstr("2\t3"));
  EXPECT_THAT(folder.succeed(sssp + Words{"--repeats", "sum"}, 2).out, HasSubstr("2\t8"));
  folder.succeed(partition + Words{"g.txt", "--repeats", "max"});
  EXPECT_THAT(folder.succeed(sssp + Words{"--repeats", "max"}).out, HasSubstr("2\t5"));
  expect_refused(folder.graphbsp(sssp + Words{"--repeats", "min"}), "--repeats contradicts");
}

TEST(Partition, SaysWhatItDecided) {
  const Folder folder;
  folder.write("g.csv", "Trips\n\nfrom;to;km\nA;B;1,5\nB;C;2\n");
  const Outcome outcome = folder.succeed(partition + Words{"g.csv"}, 2);
  for (const char* part :
       {"semicolons", "header: line 3", "column 3 ('km'), used", "balance on 2 ranks"}) {
    EXPECT_THAT(outcome.err + outcome.out, HasSubstr(part));
  }
  EXPECT_THAT(folder.succeed({"show", "out.h5"}).out, HasSubstr("3 vertices, 2 edges"));
}

struct RealGraph {
  std::string file;
  std::uint64_t vertices;  // 0 where the source gives no count
  std::uint64_t edges;     // as stored, with repeats
  Words options{};
};

TEST(RealGraphs, HaveTheirPublishedCounts) {
  SKIP_WITHOUT_DATA();
  const Words dijkstra{"--format", "dijkstra"};
  const std::vector<RealGraph> graphs{
      {"snap/wiki-Vote.txt", 7115, 103689},
      {"snap/facebook_combined.txt", 4039, 88234},
      {"snap/CA-GrQc.txt", 5242, 28980},
      {"snap/p2p-Gnutella08.txt", 6301, 20777},
      {"snap/email-Eu-core.txt.gz", 0, 25571},
      {"snap/soc-sign-bitcoinotc.csv.gz", 0, 35592},
      {"snap/soc-sign-bitcoinotc.csv", 0, 35592},
      {"snap/as20graph.txt", 6474, 26467},
      {"musae/squirrel_edges.csv", 0, 217073},
      {"cora/cora.cites", 0, 5429},
      {"road-pace16/NY.gr.xz", 264346, 2 * 365050},
      {"road-pace16/NE.gr.xz", 1524453, 2 * 1934010},
      {"dimacs9/rome99.gr", 3353, 8870},
      {"matrix-market/chesapeake.mtx", 39, 0},
      {"matrix-market/Ragusa16.mtx", 24, 81},
      {"matrix-market/jagmesh7.mtx", 1138, 0},
      {"matrix-market/bcsstk13.mtx", 2003, 2 * 42943 - 2003},
      {"matrix-market/zenios.mtx", 2873, 2 * 15032 - 2873},
      {"metis/wing.graph", 62032, 2 * 121544},
      {"metis/hep-th.graph", 8361, 0},
      {"metis/PGPgiantcompo.graph", 10680, 0},
      {"metis/polblogs.graph", 1490, 2 * 16715},
      {"metis/lesmis.graph", 77, 2 * 254},
      {"konect/foodweb-baydry.konect", 128, 2137},
      {"konect/out.opsahl-powergrid", 4941, 2 * 6594},
      {"openflights/routes.dat", 0, 67663, {"--columns", "3,5"}},
      {"multixrank/m01ppi.tsv", 14702, 143652},
      {"biogrid/Homo_sapiens_direct_interaction.edges", 0, 160515},
      {"dijkstra-mapreduce/graph-lesson.txt", 1308, 1000, dijkstra},
      {"dijkstra-mapreduce/weighted-graph-1000.txt", 1000, 10679, dijkstra},
      {"dijkstra-mapreduce/shallow-weighted-graph-1000.txt", 1000, 10110, dijkstra},
      {"toy-graph/pagerank_test_graph", 5, 5},
      {"toy-graph/pagerank_test_graph.bin", 5, 5, {"--format", "bin-degree"}},
      {"ldbc-graphalytics/pr/dir-input", 50, 0, {"--format", "neighbors"}},
      {"as-found-damaged/wb-cs-stanford.mtx", 0, 36854},
      {"as-found-damaged/CA-GrQc.txt", 5242, 28980, {"--header"}}};
  const Folder folder;
  for (const RealGraph& graph : graphs) {
    SCOPED_TRACE(graph.file);
    folder.succeed(partition + Words{data_file(graph.file), "--keep-duplicates", "--threads", "1"} +
                   graph.options);
    const Result result(folder / "out.h5");
    EXPECT_TRUE(graph.vertices == 0 || result.number("vertices") == graph.vertices)
        << result.text("vertices");
    EXPECT_TRUE(graph.edges == 0 || result.number("edges") == graph.edges) << result.text("edges");
  }
}

TEST(RealGraphs, DamagedOnesGetAMessage) {
  SKIP_WITHOUT_DATA();
  const Folder folder;
  expect_refused(
      folder.graphbsp(partition + Words{data_file("as-found-damaged/soc-Epinions1.txt.gz")}, 2),
      "truncated");
  expect_refused(folder.graphbsp(partition + Words{data_file("as-found-damaged/CA-GrQc.txt")}),
                 "counts of 5242 vertices");
}

}  // namespace
}  // namespace graphbsp::testing
