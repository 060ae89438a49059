// The rules for headers, ends and weights, on the kinds of file that pipelines write.
#include <gmock/gmock.h>

#include <algorithm>

#include <random>
#include <regex>

#include "tests/support/input.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

using namespace std::string_literals;
using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

const GraphOptions if_present{.weights = WeightUse::kIfPresent};

auto refused(const std::string& part) { return ElementsAre(HasSubstr(part)); }

/// Twelve edges among five vertices, by the fields {0} row number, {1} and {2} ends, {3} weight,
/// {4} a row name that skips some numbers.
std::string rows(const std::string& form, bool names = false) {
  const Lines towns{"Bern", "Graz", "Lund", "Metz", "Pisa"};
  std::string text;
  for (int row = 0; row < 12; ++row) {
    const auto end = [&](int vertex) { return names ? towns[vertex] : std::to_string(vertex + 1); };
    text += fmt::format(fmt::runtime(form + "\n"), row, end(row % 5), end((row + 1 + row / 5) % 5),
                        row + 0.5, 100 + 3 * row);
  }
  return text;
}

Lines edges(bool names) { return load_text(rows("{1} {2}", names), {.header = false}); }

/// Loads the text with the first options that its question offers.
Lines load_as_advised(const std::string& text) {
  const std::string question = load_text(text)[0];
  std::smatch advice;
  if (!std::regex_search(question, advice, std::regex("Give (--[a-z-]+) ([^ ]*)")))
    return {"no advice in " + question};
  GraphOptions options;
  if (advice[1] == "--columns") options.columns = advice[2];
  if (advice[1] == "--header") options.header = true;
  if (advice[1] == "--format") options.format = format_named(advice.str(2));
  return load_text(text, options);
}

Lines summary_of(const std::string& text, GraphOptions options = {}) {
  options.files = {shared_file("g.txt", text)};
  return load_graph(world(), options).input.summary;
}

/// A folder of its own, with these names and contents.
Lines load_parts(const std::vector<std::pair<std::string, std::string>>& parts,
                 GraphOptions options = {}) {
  static int folders = 0;
  const std::string folder = fmt::format("parts{}", ++folders);
  for (const auto& [name, text] : parts) {
    const std::string path = shared_file(fmt::format("{}/{}", folder, name), text);
    options.files = {path.substr(0, path.size() - name.size() - 1)};
  }
  return load(options);
}

TEST(Rules, PandasRNetworkXAndSparkLoadUnasked) {
  const std::vector<std::pair<std::string, std::string>> forms{
      {"", "{1},{2}"},
      {"", "{1} {2} {{}}"},
      {"", "{1} {2} {{'weight': {3}}}"},
      {"source,target\n", "{1},{2}"},
      {"from_uid,to_uid\n", "{1},{2}"},
      {"_c0,_c1\n", "{1},{2}"},
      {",0,1\n", "{0},{1},{2}"},
      {",bait,prey\n", "{0},{1},{2}"},
      {",Unnamed: 0,src,dst\n", "{0},{4},{1},{2}"},
      {"index,u,v\n", "{0},{1},{2}"},
      {"source,target,0\n", "{1},{2},{3}"},
      {"bait,prey,score\n", "{1},{2},{3}"},
      {"head,relation,tail\n", "{1},7,{2}"},
      {"EdgeID,StartNode,EndNode,Distance\n", "{4},{1},{2},{3}"},
      {"id,user_id,item_id,rating\n", "{4},{1},{2},{3}"},
      {"\"V1\" \"V2\"\n", "\"{4}\" \"{1}\" \"{2}\""},
      {"\"bait\" \"prey\" \"p\"\n", "\"{4}\"  \"{1}\" \"{2}\" {3}"},
      {"from\tto\n", "{4}\t{1}\t{2}"},
      {"\"\",\"X1\",\"X2\"\n", "\"{4}\",{1},{2}"},
      {"\"from\" \"to\"\n", "\"{1}\" \"{2}\""},
      {"from_stop,to_stop\n", "{1},{2}"},
      {"# left\tright\tnote\n", "{1}\t{2}\tx"},
      {"#Exported,by,me\nsource,target,kind\n", "{1},{2},x"},
      {"bait  prey\n----  ----\n", "{1}  {2}"},
      {"| bait | prey |\n|:---|---:|\n", "| {1} | {2} |"},
      {"| bait | prey |\n|-|-|\n", "| {1} | {2} |"},
      {" bait | prey\n------+-----\n", " {1} | {2}"},
      {"# id,src,dst\n# ----------\n", "{4},{1},{2}"},
      {"src_rank,dst_rank,src_host,dst_host\n", "{1},{2},n1,n2"},
      {"employee,manager,valid_from,valid_to\n", "{1},{2},2001,2005"},
      {"Trains between towns\n\n", "{1};{2}"},
      {"Exported by;me\nYear;2024\n\nfrom;to\n", "{1};{2}"}};
  for (const bool names : {false, true}) {
    for (const auto& [top, form] : forms) {
      EXPECT_EQ(load_text(top + rows(form, names)), edges(names)) << top << form;
    }
  }
  EXPECT_EQ(edges(true).size(), 12);
  EXPECT_EQ(load_text("0,1\n" + rows("{1},{2}", true)), edges(true));
  const std::string from_r =
      "\"g1\" \"g2\" \"score\"\n" + rows("\"{4}\" \"{1}\" \"{2}\" {3}", true);
  EXPECT_EQ(load_text(from_r, {.columns = "g1,g2"}), edges(true));
  EXPECT_THAT(summary_of(from_r), Contains(HasSubstr("source in column 2 ('g1')")));
}

TEST(Rules, TheFirstAnswerToAQuestionReadsTheFileRightly) {
  for (const char* top : {"bait,prey\n", "winner,loser\n", "n.name,m.name\n", "miRNA,Target Gene\n",
                          "#bait,prey\n"}) {
    EXPECT_EQ(load_as_advised(top + rows("{1},{2}", true)), edges(true)) << top;
  }
  for (const std::string& text :
       {"\"bait\" \"prey\"\n" + rows("{1} {2}", true), "town1 town2\n" + rows("{1} {2}", true),
        rows("{4},{1},{2}", true), rows("{1}\tnear\t{2}", true), rows("e{4} {1} {2}", true)}) {
    EXPECT_EQ(load_as_advised(text), edges(true)) << text;
  }
  for (const std::string& text :
       {rows("{0} {1} {2} {3}"), rows("{4} {1} {2} {3}"), rows("{1}\t_near\t{2}"),
        "id,a,b\n" + rows("{4},{1},{2}"), "road,a,b\n" + rows("{4},{1},{2}"),
        "a,type,b\n" + rows("{1},7,{2}"), "a b\n" + rows("{4} {1} {2}"),
        "#Interaction ID\tleft\tright\n" + rows("{4}\t{1}\t{2}"),
        ",target,weight\n" + rows("{1},{2},{3}"),
        "block,slot,nonce,gas,from_address,to_address\n" + rows("7,{0},{4},1,{1},{2}")}) {
    EXPECT_EQ(load_as_advised(text), edges(false)) << text;
  }
  for (const std::string& text :
       {"Rail links\n" + rows("{1} {2} {3}", true), "Rail links\n\n" + rows("{1} {2}", true),
        "Rail, 2024\n\n" + rows("{1},{2}", true)}) {
    EXPECT_EQ(load_as_advised(text), edges(true)) << text;
  }
  EXPECT_THAT(load_text(",2,3\n1,2,3\n"), refused("line 1: a vertex is missing"));
  EXPECT_THAT(load_as_advised("a pp b c d\nb pp c\n"), ElementsAre("a>b", "a>c", "a>d", "b>c"));
  EXPECT_THAT(load_text("bait,prey\na,b\n"), refused("'bait' | 'prey'\n    'a' | 'b'\n"));
}

TEST(Rules, NamesAreNotCutInTwo) {
  EXPECT_THAT(load_text("sp|P1|A sp|P2|B 0.5\nsp|P2|B sp|P3|C 1\n"),
              ElementsAre("sp|P1|A>sp|P2|B", "sp|P2|B>sp|P3|C"));
  EXPECT_THAT(load_text("sp|P1 sp|P2\nsp|P1 sp|P3\n"), ElementsAre("sp|P1>sp|P2", "sp|P1>sp|P3"));
  EXPECT_THAT(load_text("1|2|Jan 5|x|y\n2|3|Feb 6|x|y\n"), ElementsAre("1>2", "2>3"));
  EXPECT_THAT(load_text(rows("{1} {1}sen club{2}", true)), refused("quotes around names"));
  EXPECT_THAT(load_text("0 2\n1 {}\n2 {}\n1 1\n2 {}\n"), refused("nx.write_edgelist"));
}

TEST(Rules, OnlyWeightsAreTakenForWeights) {
  for (const std::string heading : {"key", "edge_id", "id", "type", "message_id", "osmid"}) {
    const std::string text = "source,target," + heading + "\n1,2,0\n2,3,7\n";
    EXPECT_THAT(load_text(text, if_present), refused("--columns 1,2,3"));
    EXPECT_THAT(load_text(text), ElementsAre("1>2", "2>3"));
  }
  EXPECT_THAT(load_text("source,target,n_genes,year\n1,2,3,2001\n", if_present),
              ElementsAre("1>2:3"));
  EXPECT_THAT(load_text("1 2 {'m': {'weight': 9}, 'weight': 4}\n", if_present),
              ElementsAre("1>2:4"));
  std::string bare;
  for (int row = 0; row < 1200; ++row) bare += "1 2 {}\n";
  const std::string late = bare + "2 3 {'weight': 40}\n";
  EXPECT_THAT(load_text(late, if_present), refused("line 1201"));
  EXPECT_THAT(load_text(late), ElementsAre("1>2", "2>3"));
}

TEST(Rules, NamesAreNotAdvisedForLostIds) {
  for (const std::string id : {"NaN", "NULL", "1.23457E+17"}) {
    const Lines outcome = load_text("from,to\n1,2\n2,3\n3," + id + "\n");
    EXPECT_THAT(outcome, refused("line 4"));
    EXPECT_THAT(outcome, Not(refused("--names")));
  }
}

TEST(Rules, VerticesToAddAreNotGuessed) {
  const auto with = [](const std::string& list) {
    return GraphOptions{.vertices_file = shared_file("nodes.csv", list)};
  };
  const std::string graph = "from,to\nann,bob\n";
  for (const char* list :
       {"SUID,name\n71,ann\n72,zed\n", "ann\nLee, J\nLee, K\n", "name\nLee, J\nKim, K\n"})
    EXPECT_THAT(load_text(graph, with(list)), refused("nodes.csv, line 1"));
  EXPECT_THAT(summary_of(graph, with("name,age\nzed,3\n")),
              Contains(HasSubstr("nodes.csv: header: line 1; vertices in column 1 ('name')")));
}

TEST(Rules, AFirstEdgeIsNeverDropped) {
  for (const std::string first : {"BRCA1 BRCA2", "HLA-A HLA-B", "SRC SET"}) {
    const std::string edge = std::regex_replace(first, std::regex(" "), ">");
    EXPECT_THAT(load_text(first + " 0.9\nTP53 MDM2 0.5\n"), Contains(edge));
    const Lines unweighted = load_text(first + "\nTP53 MDM2\n");
    EXPECT_THAT(unweighted, ::testing::AnyOf(Contains(edge), refused("--no-header")));
  }
  // The name occurs again far below the rows that are sampled.
  std::string filler;
  for (int row = 0; row < 3000; ++row) filler += fmt::format("g{}x,g{}y\n", row, row);
  const std::string text = "BRCA1,BRCA2\n" + filler + "BRCA1,BRCA2\n";
  EXPECT_THAT(load_text(text), refused("line 1"));
  EXPECT_EQ(std::ranges::count(load_text(text + "TP53,BRCA2\n", {.keep_duplicates = true}),
                               "BRCA1>BRCA2"),
            2);
  EXPECT_THAT(load_text("user,item\n" + filler + "x,item\n"), Contains("user>item"));
  EXPECT_THAT(load_text("source,target\n" + filler + "x,target\n"), refused("--header"));
  EXPECT_THAT(load_text("source,target\n#ai,ann\nann,bob\n"), refused("line 2"));
  EXPECT_THAT(load_text("#ai,ann\nann,bob\nbob,cy\n"), refused("line 1"));
  EXPECT_THAT(load_text("source,target\n#ai,ann\nann,bob\n", {.names = true}), Contains("#ai>ann"));
}

TEST(Rules, AnyOrderOfRowsGivesTheSameGraphOrAQuestion) {
  const std::vector<Lines> pools{
      {"1", "2", "3", "0", "10", "77"},
      {"BRCA1", "BRCA2", "HLA-A", "HLA-B", "SRC", "SET", "TP53", "TF", "C1", "C2", "NAN"},
      {"a", "b", "u", "v", "i", "j", "x", "A", "B"},
      {"n1", "n2", "v1", "v2", "v3", "node1", "node2", "node3"},
      {"name", "id", "time", "weight", "city", "page", "type", "#ai", "Zoë", "7up"}};
  std::mt19937 random(13);
  int loaded = 0;
  for (int table = 0; table < 150; ++table) {
    const Lines& pool = pools[table % pools.size()];
    const char separator = ", \t;"[random() % 4];
    const bool weights = random() % 3 == 0;
    Lines lines(3 + random() % 10);
    Lines expected;
    for (std::string& line : lines) {
      const std::string& source = pool[random() % pool.size()];
      const std::string& target = pool[random() % pool.size()];
      line = fmt::format("{}{}{}{}\n", source, separator, target,
                         weights ? fmt::format("{}{}", separator, random() % 4) : "");
      expected.push_back(fmt::format("{}>{}", source, target));
    }
    for (int order = 0; order < 4; ++order) {
      std::shuffle(lines.begin(), lines.end(), random);
      std::string text;
      for (const std::string& line : lines) text += line;
      const Lines outcome = load_text(text, {.keep_duplicates = true});
      if (outcome[0].contains("g.txt, line")) continue;
      ++loaded;
      EXPECT_EQ(outcome, sorted(expected)) << text;
    }
  }
  EXPECT_GT(loaded, 450);
}

TEST(Rules, WeightsAreAskedFor) {
  const std::string roads = "source,target,distance,cost\na,b,5,2\n";
  EXPECT_THAT(load_text(roads, {.columns = "source,target", .weights = WeightUse::kIfPresent}),
              refused("Give --columns 1,2,3"));
  EXPECT_THAT(load_text("src,dst,relationship\na,b,LIKES\n", if_present), refused("bfs"));
  EXPECT_THAT(load_text("a b {'weight': np.float64(2.5)}\n", if_present), ElementsAre("a>b:2.5"));
  EXPECT_THAT(load_text("7 1 2 0.5\n", {.columns = "2,3", .weights = WeightUse::kIfPresent}),
              ElementsAre("1>2:0.5"));
}

TEST(Rules, OtherFormatsAreRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> files{
      {"GML", "Creator \"igraph\"\ngraph\n[\n node [ id 0 ]\n]\n"},
      {"GraphML", "<?xml version='1.0'?>\n<graphml>\n"},
      {"GEXF", "<gexf version=\"1.2\">\n"},
      {"Pajek", "% towns\n*vertices 2\n1 a\n2 b\n"},
      {"JSON", "{\n \"nodes\": [],\n \"links\": []\n}\n"},
      {"JSON", "[[1, 2], [2, 3]]"},
      {"scipy.io.mmwrite", "PK\3\4..........................indices.npy"},
      {"Git LFS", "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"},
      {"matrix", ",p,q,r\na,1,0,3\nb,0,2,1\n"},
      {"matrix", "0,4,7,1\n4,0,2,9\n7,2,0,3\n1,9,3,0\n"},
      {"before the {}", "Sea Lion bay {}\nSea Otter bay {}\n"},
      {"not clear", "SUID,score,name\n" + rows("{4},1,{1} (pp) {2}", true)},
      {"option(\"escape\"", "a,\"say \\\"hi\\\", b\"\nb,a\n"},
      {"\\N", "a,b\nb,\\N\n"},
      {"dynamic", "% asym dynamic\n1 2 +1 5\n1 2 -1 6\n"}};
  for (const auto& [name, text] : files) EXPECT_THAT(load_text(text), refused(name)) << text;
  EXPECT_THAT(load_text("A\tna\tx\ty\n", {}, "sets.gmt"), refused("GMT"));
  EXPECT_THAT(load_text("1\t2,3\n2\t3\n", {.format = GraphFormat::kNeighbors}),
              refused("one separator"));
  EXPECT_THAT(load_text("_id,_start,_end\n1,,\n,1,2\n", {.columns = "_start,_end"}),
              refused("those of nodes"));
  EXPECT_THAT(load_text("PAR1 F2\nF2 PAR1\n"), ElementsAre("F2>PAR1", "PAR1>F2"));
}

TEST(Rules, DialectsLoad) {
  for (const char* columns : {"", "1,3"}) {
    EXPECT_THAT(load_text("a\tpp\tb c\td\nz\n", {.columns = columns}, "net.sif"),
                ElementsAre("a>b c", "a>d", "z"));
  }
  EXPECT_THAT(load_text("%%MatrixMarket matrix coordinate pattern symmetric\n% 3 3 1\n2 1\n"),
              ElementsAre("1>2", "2>1", "3"));
  EXPECT_THAT(load_text("p edge 2 1\nn 1 9\ne 1 2 5\n", if_present), ElementsAre("1>2:5", "2>1:5"));
  EXPECT_THAT(load_text("2 1 010 0\n9 2\n9 1\n", {.format = GraphFormat::kMetis}),
              ElementsAre("1>2", "2>1"));
  // A skippable frame, and a frame with one raw block.
  EXPECT_THAT(load_text("\x5E\x2A\x4D\x18\1\0\0\0x\x28\xB5\x2F\xFD\x20\4\x21\0\0001 2\n"s),
              ElementsAre("1>2"));
}

TEST(Rules, OneNumberInTwoSpellingsIsAQuestion) {
  EXPECT_THAT(load_text("02134 10001\n2134 10002\n"), refused("the id 2134"));
  EXPECT_THAT(load_text("02134 10001\n2134 10002\n", {.names = true}),
              ElementsAre("02134>10001", "2134>10002"));
  EXPECT_THAT(load_text("007 8\n8 007\n"), ElementsAre("7>8", "8>7"));
  std::string text;
  for (int row = 0; row < 2000; ++row) text += fmt::format("{} {}\n", row, row / 2);
  EXPECT_THAT(load_text(text + "01999 5\n"), refused("--names"));
}

TEST(Rules, PartsAgreeOrAreRefused) {
  EXPECT_THAT(load_parts({{"a", "user,item\n1,2\n"}, {"b", "item,user\n4,3\n"}}),
              ElementsAre("1>2", "3>4"));
  EXPECT_THAT(load_parts({{"a", "user,item\nann,tea\n"}, {"b", "item,user\njam,bo\n"}}),
              ElementsAre("ann>tea", "bo>jam"));
  EXPECT_THAT(load_parts({{"a", "bait,prey\nx,y\n"}, {"b", "bait,prey\ny,z\n"}}),
              refused("--header"));
  EXPECT_THAT(load_parts({{"a", "bait,prey\n"}, {"b", "bait,prey\ny,z\n"}}, {.header = true}),
              ElementsAre("y>z"));
  for (const char* nodes : {"a.csv", "nodes.csv"}) {
    EXPECT_THAT(
        load_parts({{"edges.csv", "Source,Target\nx,y\n"}, {nodes, "Id,Label\nx,Ex\ny,Why\n"}}),
        refused("headings differ"));
  }
  EXPECT_THAT(load_parts({{"part-0", "1,2\n"}, {"_temporary/part-1", "2,3\n"}}),
              refused("_SUCCESS"));
  EXPECT_THAT(load_parts({{"src=1/part-0", "2,5\n"}}), refused("'src=1'"));
  EXPECT_THAT(load_parts({{"date=2024-01-01/part-0", "2,5\n"}}), ElementsAre("2>5"));
  EXPECT_THAT(load_parts({{"part-0", "1,2\n"}, {"part-1.gz", ""}}), refused("0 bytes"));
}

TEST(Rules, TheSummarySuggestsForgottenOptions) {
  for (const char* text :
       {"# Undirected graph: x.txt\n1 2\n", "Source,Target,Type\n1,2,Undirected\n"}) {
    EXPECT_THAT(summary_of(text), Contains(HasSubstr("--undirected")));
    EXPECT_THAT(summary_of(text, {.undirected = true}), Not(Contains(HasSubstr("--undirected"))));
  }
  EXPECT_THAT(summary_of("userId,movieId\n1,1\n"), Contains(HasSubstr("--bipartite")));
}

}  // namespace
}  // namespace graphbsp::testing
