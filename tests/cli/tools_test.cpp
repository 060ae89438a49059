// show, generate, merge and the help.
#include "tests/support/probe.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

class Tools : public ProbeTest {
 protected:
  std::string out(const std::string& arguments, int ranks = 1) const {
    return succeed(words(arguments), ranks).out;
  }
  void expect_refused(const std::string& arguments, const std::string& message) const {
    expect_error(graphbsp(words(arguments)), 2, message);
  }
};

TEST_F(Tools, HelpHasAnExampleForEachCommand) {
  const std::string overview = out("--help");
  for (const std::string& name :
       words("ppr recommend walk pagerank sssp bfs wcc cdlp lcc partition show generate merge")) {
    EXPECT_THAT(overview, HasSubstr("graphbsp " + name + " "));
    EXPECT_THAT(out(name + " -h"), HasSubstr("Example: graphbsp " + name + " "));
  }
  EXPECT_THAT(out("--version", 2), ::testing::MatchesRegex("graphbsp [0-9.]+\n"));
  expect_refused("", "name a job");
  expect_refused("rank", "there is no job 'rank'");
}

TEST_F(Tools, ShowPrintsRows) {
  probe_well("rankings -g tiny.txt --steps 6 -o r.h5");
  EXPECT_THAT(out("show r.h5 --source 5"),
              EndsWith("source 5\nrank  vertex     score\n   1       1  0.500000\n"
                       "   2       0  0.333333\n"));
  EXPECT_THAT(out("show r.h5 --top 1 --source 2"), EndsWith("   1       1  0.500000\n"));
  EXPECT_THAT(out("show r.h5"), HasSubstr("3 of 6 rows"));
  expect_refused("show r.h5 --source 6", "6 is not among the sources");
  expect_refused("show r.h5 --path-to 1", "needs the parents");
  probe_well("walks -g tiny.txt --steps 3 -o w.h5");
  EXPECT_THAT(out("show w.h5 --source 1"), EndsWith("\n\n1\n1 0\n"));
}

TEST_F(Tools, ShowPrintsVerticesPathsAndGroups) {
  write("roads.csv", "from,to,cost\na,b,1\nb,ç,2\na,ç,9\nz,y,1\n");
  out("sssp -g roads.csv --source a -o d.h5");
  EXPECT_THAT(out("show d.h5 --path-to ç"),
              ContainsRegex("2 edges:\n.*\n +a +0 .*\n +b +1 +a\n     ç +3 +b\n$"));
  EXPECT_THAT(out("show d.h5 --path-to z"), EndsWith("z is not reached\n"));
  EXPECT_THAT(out("show d.h5 --top 2"), ContainsRegex("3 reached.* b +1 +a\n$"));
  expect_refused("show d.h5 --path-to q", "has no vertex q");
  out("wcc -g roads.csv -o c.h5");
  EXPECT_THAT(out("show c.h5"), ContainsRegex("2 distinct.* a +3\n +y +2\n$"));
  probe_well("vertices -g tiny.txt --list \x1b[2J -o v.h5");
  EXPECT_THAT(out("show v.h5 --attributes"), Not(HasSubstr("\x1b")));
  EXPECT_THAT(out("show v.h5 --top 1"), ContainsRegex("hash\n +5 +2.5 +- +0 +[0-9]+\n$"));
}

TEST_F(Tools, StatisticsCoverEverySuperstepAndRank) {
  probe_well("vertices -g tiny.txt --steps 301 -o a.h5", 2);
  EXPECT_THAT(out("show a.h5 --stats"), ContainsRegex("\n +1-16 .*-602 .* all .*\n +0 .*\n +1 "));
  out("pagerank -g g.txt --iterations 3 -o p.h5", 3);
  const Attributes facts = result("p.h5").attributes();
  const auto sum = [&](const char* name) {
    double total = 0;
    for (const double value : std::get<std::vector<double>>(facts.at(name))) total += value;
    return total;
  };
  EXPECT_GT(sum("step_bytes_sent"), 0);
  EXPECT_EQ(sum("step_bytes_sent"), sum("rank_bytes_sent"));
  EXPECT_NEAR(3 * sum("step_compute"), sum("rank_compute"), 1e-9);
  EXPECT_EQ(sum("rank_edges"), result("p.h5").number("edges"));
}

TEST_F(Tools, ShowOpensFormatOneAndRefusesOtherFiles) {
  const std::string rankings = source_file("tests/data/result-1/rankings.h5");
  EXPECT_THAT(succeed({"show", rankings, "--source", "b"}).out, EndsWith(" b  1.00000\n"));
  EXPECT_THAT(
      succeed({"show", source_file("tests/data/result-1/vertices.h5"), "--path-to", "b"}).out,
      ContainsRegex(" b +1 +a\n$"));
  expect_refused("show absent.h5", "cannot open absent.h5");
  expect_refused("show g.txt", "not an HDF5 file");
  write("cut.h5", read_file(rankings).substr(0, 3000));
  expect_refused("show cut.h5", "cut short");
}

TEST_F(Tools, GenerateGivesTheSameBytesAnywhere) {
  for (const std::string& shape : words("kronecker social grid")) {
    const std::string command = "generate " + shape + " --scale 16 --weighted -o ";
    out(command + "one.txt --threads 1");
    out(command + "three.txt --threads 2", 3);
    EXPECT_TRUE(read("one.txt") == read("three.txt")) << shape;
  }
  EXPECT_TRUE(out("generate grid --scale 16 --weighted -o -", 2) == read("one.txt"));
  EXPECT_NE(out("generate grid --scale 6 -o -"), out("generate grid --scale 6 --seed 1 -o -"));
  EXPECT_EQ(out("generate star --scale 2 -o -"), "0\t1\n0\t2\n0\t3\n");
  expect_refused("generate social -o g.txt.gz", "would not be compressed");
  expect_refused("generate --scale 4", "needs a shape");
}

TEST_F(Tools, GeneratedTextAndBinaryAreTheSameGraph) {
  out("generate social --scale 14 --weighted");
  out("generate social --scale 14 --weighted -o s.bin");
  out("pagerank --weighted --iterations 2 -g social-14.txt -o text.h5");
  out("pagerank --weighted --iterations 2 -g s.bin --format bin-weighted -o bin.h5");
  EXPECT_EQ(result("text.h5").bits(), result("bin.h5").bits());
  EXPECT_NEAR(result("text.h5").number("vertices"), 1 << 14, 100);
  EXPECT_NEAR(result("text.h5").number("edges") / (1 << 14), 16, 3);
}

TEST_F(Tools, OneLongNameDoesNotMultiplyTheResult) {
  const std::string longest(4000, 'z');
  std::string edges = "from,to\n";
  for (int i = 0; i < 2000; ++i) edges += "v" + std::to_string(i) + "," + longest + "\n";
  write("long.csv", edges);
  out("walk --source v7 v8 -g long.csv --bipartite --part 1/2 -o 1.h5", 3);
  out("walk --source v7 v8 -g long.csv --bipartite --part 2/2 -o 2.h5");
  out("merge 1.h5 2.h5 -o merged.h5");
  EXPECT_LT(read("merged.h5").size(), 300000);
  EXPECT_EQ(result("merged.h5").texts("names"), result("2.h5").texts("names"));
  EXPECT_THAT(out("show merged.h5 --source v8"), HasSubstr("v8 (side 0) " + longest + " (side 1)"));
}

TEST_F(Tools, MergedPartsAreTheWholeResult) {
  write("named.csv", "from,to\na,b\nb,c\nc,a\nc,d\n");
  for (const std::string job : {"ppr --sources all -g named.csv", "walk --walks 2 -g tiny.txt"}) {
    out(job + " -o whole.h5");
    for (const std::string part : {"1", "2", "3", "4", "5"}) {
      succeed(words(job) + Words{"--part", part + "/5", "-o", part + ".h5"}, part == "2" ? 2 : 1);
    }
    out("merge 5.h5 1.h5 2.h5 3.h5 4.h5 -o merged.h5", 2);
    EXPECT_EQ(result("merged.h5").bits(), result("whole.h5").bits());
    EXPECT_THAT(out("show merged.h5 --attributes"), Not(HasSubstr("part_index")));
  }
  expect_refused("merge 1.h5 2.h5 4.h5 5.h5 -o m.h5", "part 3 of 5 is missing");
  expect_refused("merge 1.h5 2.h5 3.h5 4.h5 5.h5 5.h5 -o m.h5", "are both part 5");
  expect_refused("merge 1.h5 2.h5 3.h5 4.h5 5.h5 -o 1.h5", "is an input");
  out("walk --walks 2 -g tiny.txt --seed 4 --part 2/5 -o 2.h5");
  expect_refused("merge 1.h5 2.h5 3.h5 4.h5 5.h5 -o m.h5", "2.h5 has --seed 4");
}

}  // namespace
}  // namespace graphbsp::testing
