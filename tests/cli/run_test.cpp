// Options, results and failures that all jobs share.
#include <sched.h>

#include <csignal>
#include <random>
#include <set>

#include "tests/support/probe.hpp"

namespace graphbsp::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using Options = ProbeTest;
using Results = ProbeTest;
using Output = ProbeTest;
using Memory = ProbeTest;

const std::string kTightBudget = kSanitized ? " --memory 1G" : " --memory 64M";

TEST_F(Options, BadOnesAreRefusedByName) {
  const std::pair<const char*, const char*> cases[] = {
      {"--steps -1", "--steps needs a whole number"},
      {"--steps 1.5", "--steps needs a whole number"},
      {"--steps 0", "--steps must be at least 1"},
      {"--width 4294967296", "--width must be at most 4294967295"},
      {"--steps 1 --steps 2", "--steps is given more than once"},
      {"--rate nan", "--rate needs a number"},
      {"--rate 1", "--rate must be below 1"},
      {"--alpha 1", "there is no option '--alpha'"},
      {"--steps 1 2", "unexpected argument '2'"},
      {"--steps", "--steps"},
      {"--edges tape", "--edges is one of"},
      {"--memory lots", "--memory needs a size"},
      {"--weighted", "--weighted has no effect"},
      {"--ranks 4", "--ranks goes with --dry-run"},
      {"--checkpoint-every 5", "needs --checkpoint"},
      {"--quiet -v", "only one of --quiet and --verbose"},
      {"--part 1/2", "there is no option '--part'"},
      {"--scratch nowhere", "a scratch file in nowhere"}};
  for (const auto& [arguments, message] : cases) {
    expect_error(probe(std::string("vertices -g tiny.txt ") + arguments), 2, message);
  }
  expect_error(probe("vertices", 3), 2, "--graph is required");
  expect_error(probe("walks -g tiny.txt --part 0/2"), 2, "I from 1 to N");
  EXPECT_THAT(list(), ElementsAre("g.txt", "tiny.txt"));
}

TEST_F(Options, BecomeAttributes) {
  const Outcome outcome = run(probe_command("vertices --input=tiny.txt --steps=010 --memory 1.5G "
                                            "--seed 18446744073709551615 -v -o") +
                              Words{"it's here.h5"});
  EXPECT_THAT(outcome.err, HasSubstr("3 vertices, 3 edges"));
  EXPECT_THAT(outcome.err, HasSubstr("superstep 20: "));
  const Result stored = result("it's here.h5");
  EXPECT_THAT(stored.text("command"), HasSubstr("-v -o 'it'\\''s here.h5'"));
  const std::map<std::string, std::string> expected{
      {"format_version", "1"}, {"job", "probe"},         {"steps", "10"},
      {"rate", "0.5"},         {"vertices", "3"},        {"edges", "3"},
      {"ranks", "1"},          {"resumed", "0"},         {"supersteps", "20"},
      {"answer", "42.5"},      {"memory", "1610612736"}, {"seed", "18446744073709551615"}};
  for (const auto& [name, value] : expected) EXPECT_EQ(stored.text(name), value) << name;
  for (const char* phase : {"load", "compute", "write"}) {
    EXPECT_GT(stored.number(std::string("seconds_") + phase), 0);
  }
}

TEST_F(Options, HelpQuietAndCrowding) {
  const std::string help = probe("vertices --help", 2).out;
  EXPECT_THAT(help, HasSubstr("Example: probe -g a.txt"));
  EXPECT_THAT(help, HasSubstr("(default 5)"));
  EXPECT_EQ(help.find("Usage"), help.rfind("Usage"));
  EXPECT_EQ(probe("vertices -g tiny.txt -o a.h5 --quiet").err, "");
  EXPECT_THAT(probe("vertices -g tiny.txt -o a.h5").err, Not(HasSubstr("warning")));
  const Words one_core{"taskset", "-c", std::to_string(sched_getcpu())};
  EXPECT_THAT(run(one_core + probe_command("vertices -g tiny.txt -o a.h5 --threads 2")).err,
              HasSubstr("share cores"));
  EXPECT_THAT(run(one_core + probe_command("vertices -g tiny.txt -o a.h5", 2)).err,
              HasSubstr("2 of 2 ranks"));
}

TEST_F(Results, VerticesComeInIdOrderWhateverTheRanksAndBudget) {
  std::mt19937_64 random(7);
  TestEdges edges;
  for (std::int64_t i = 0; i < 150000; ++i) {
    edges.push_back({i, i % 3 == 0 ? static_cast<std::int64_t>(random() >> 1) : i / 2});
  }
  edges.push_back({0, INT64_MAX});
  std::set<std::int64_t> ids;
  for (const TestEdge& edge : edges) ids.insert({edge.source, edge.target});
  write("big.txt", as_text(edges));

  const std::string command = "vertices -g big.txt --steps 1 -o ";
  probe_well(command + "1.h5");
  probe_well(command + "3.h5" + kTightBudget, 3);
  const Result one = result("1.h5");
  const std::vector<std::int64_t> vertices = one.integers("vertex");
  ASSERT_EQ(vertices, std::vector(ids.begin(), ids.end()));
  const std::vector<double> halves = one.reals("half");
  const std::vector<std::int64_t> selves = one.integers("self");
  for (std::size_t i = 0; i < vertices.size(); ++i) {
    ASSERT_EQ(halves[i], vertices[i] / 2.0);
    ASSERT_EQ(selves[i], vertices[i] < 150000 ? vertices[i] : -1);
  }
  EXPECT_EQ(result("3.h5").bits(), one.bits());

  probe_well(command + "1.tsv --threads 3");
  EXPECT_TRUE(probe(command + "-" + kTightBudget, 3).out == read("1.tsv"));
}

TEST_F(Results, TextOnMoreRanksThanVertices) {
  probe_well("vertices -g tiny.txt -o a.tsv", 8);
  EXPECT_EQ(read("a.tsv"), "0\t0\t0\t1\n1\t0.5\t1\t2\n5\t2.5\t-1\t0\n");
}

TEST_F(Results, NamesAndSides) {
  write("named.csv", "user,item\nZoë,\"\"\"b\"\nAl,Al\n");
  probe_well("vertices -g named.csv --bipartite --header -o a.h5", 3);
  EXPECT_THAT(result("a.h5").texts("names"), ElementsAre("Al", "Zoë", "\"b", "Al"));
  EXPECT_THAT(result("a.h5").integers("side"), ElementsAre(0, 0, 1, 1));
  probe_well("vertices -g named.csv --bipartite --header -o a.tsv", 2);
  EXPECT_EQ(read("a.tsv"),
            "Al\t0\tAl\t1\t0\nZoë\t0.5\tZoë\t1\t0\n\"\"\"b\"\t1\t\"\"\"b\"\t1\t1\n"
            "Al\t1.5\tAl\t1\t1\n");
  probe_well("rankings -g named.csv --bipartite --header --steps 2 -o b.tsv", 2);
  EXPECT_EQ(read("b.tsv"), "Zoë\tZoë\t0.5\t0\n");
  expect_error(probe("rankings -g named.csv --header --output-format drunkardmob"), 2,
               "hold names");
}

TEST_F(Results, RankingsAndWalksInEveryFormat) {
  const std::string rows = " -g tiny.txt --steps 4 -o ";
  probe_well("rankings" + rows + "r.h5", 3);
  EXPECT_THAT(result("r.h5").integers("source"), ElementsAre(0, 1, 2, 3));
  EXPECT_THAT(result("r.h5").integers("vertex"), ElementsAre(-1, -1, 1, -1, 1, 0, -1, -1));
  EXPECT_THAT(result("r.h5").shape("score"), ElementsAre(4, 2));
  probe_well("rankings" + rows + "r.tsv", 3);
  EXPECT_EQ(read("r.tsv"), "1\t1\t0.5\n2\t1\t0.5\n2\t0\t0.33333334\n");
  probe_well("rankings" + rows + "r.bin --output-format drunkardmob", 2);
  EXPECT_EQ(read("r.bin").size(), 4 * 20);
  EXPECT_EQ(read("r.bin").substr(20, 20),
            std::string("\0\0\0\1\0\0\0\1\0\0\1\2", 12) + std::string(8, '\xFF'));
  probe_well("walks" + rows + "w.h5");
  EXPECT_EQ(result("w.h5").integers("walk"), result("r.h5").integers("vertex"));
  probe_well("walks" + rows + "w.txt", 2);
  EXPECT_EQ(read("w.txt"), "1\n1\t0\n");

  write("wide.txt", "1 2147483648\n");
  expect_error(probe("rankings -g wide.txt --output-format drunkardmob"), 2, "2147483648");
}

TEST_F(Output, NeverReplacesAnInputOrADefaultName) {
  fs::create_symlink("tiny.txt", path() / "link.tsv");
  write("parts/part-0", "1 2\n");
  write("list.txt", "1\n");
  for (const char* arguments :
       {"-g tiny.txt -o ./tiny.txt", "-g tiny.txt -o link.tsv", "-g parts -o parts/part-0",
        "-g g.txt --list list.txt -o list.txt"}) {
    expect_error(probe(std::string("vertices ") + arguments), 2, "is an input");
  }
  write("parts/day/part-1", "2 3\n");
  expect_error(probe("vertices -g parts -o parts/day/part-1"), 2, "is an input");
  expect_error(probe("vertices -g parts -o parts/day/new.tsv"), 2, "a part of the folder parts");
  probe_well("vertices -g parts -o parts/_new.tsv");
  succeed(words("partition -g parts/"));
  EXPECT_EQ(result("parts.partition.h5").text("job"), "partition");
  probe_well("vertices -g tiny.txt");
  const std::string first = read("tiny.probe.h5");
  expect_error(probe("vertices -g tiny.txt", 2), 2, "tiny.probe.h5 exists");
  EXPECT_EQ(read("tiny.probe.h5"), first);
}

TEST_F(Output, ReplacesANamedOneWholeAndKeepsLinksAndPermissions) {
  write("old.tsv", std::string(10000, 'x'));
  fs::permissions(path() / "old.tsv", fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("old.tsv", path() / "link.tsv");
  probe_well("walks -g tiny.txt --steps 2 -o link.tsv");
  EXPECT_EQ(read("old.tsv"), "1\n");
  EXPECT_EQ(fs::status(path() / "old.tsv").permissions() & fs::perms::others_read, fs::perms::none);
}

TEST_F(Output, AnUnwritableOneIsFoundBeforeTheGraphIsRead) {
  expect_error(probe("vertices -g absent.txt -o nowhere/a.h5", 3), 2, "cannot write nowhere/a.h5");
  expect_error(probe("vertices -g absent.txt -o ."), 2, "is a folder");
  expect_error(probe("vertices -g absent.txt -o a.tsv.gz"), 2, "would not be compressed");
  expect_error(probe("vertices -g absent.txt -o /dev/fd/999"), 2, "cannot write /dev/fd/999");
}

TEST_F(Output, GoesToPipesAndDescriptors) {
  write("log", "old\n");
  const std::string script =
      R"(mkfifo pipe; cat pipe >got & "$@" pipe && wait && "$@" /dev/fd/3 3>>log)";
  EXPECT_EQ(
      run(Words{"sh", "-c", script, "sh"} + probe_command("walks -g tiny.txt --steps 2 -o")).status,
      0);
  EXPECT_EQ(read("got"), "1\n");
  EXPECT_EQ(read("log"), "old\n1\n");
}

TEST_F(Output, OneThatNoDiskHoldsIsRefusedWithACheckpointToo) {
  for (const std::string more : {"", " --checkpoint saved"}) {
    expect_error(graphbsp(words("walk -g g.txt --walks 1e9 --length 9999 -o w.txt" + more)), 1,
                 "would take");
  }
  EXPECT_THAT(list("saved"), ElementsAre());
}

TEST_F(Options, BracketsAndAccentsInNamesStayText) {
  write("[g]", "[deleted] Zoë\ndeleted Zoë\n");
  succeed(words("bfs -g [g] --source [deleted] -o a.h5"));
  EXPECT_THAT(result("a.h5").integers("distance"), ElementsAre(1, 0, -1));
  EXPECT_THAT(succeed(words("show a.h5 --path-to Zoe\xCC\x88")).out, HasSubstr("[deleted]"));
}

TEST_F(Output, TwoRunsDoNotShareOneAndAnInterruptLeavesNothing) {
  Process first(path(), probe_command("vertices -g tiny.txt -o a.h5 --steps 9999 --sleep 20 -v"));
  first.await_err("superstep 1:");
  expect_error(probe("vertices -g tiny.txt -o a.h5"), 2, "another run is writing a.h5");
  first.await_err("left\n");
  kill(first.id(), SIGTERM);
  EXPECT_EQ(first.wait().status, 128 + SIGTERM);
  EXPECT_THAT(list(), ElementsAre("g.txt", "tiny.txt"));
}

TEST_F(Output, LoneProcessesRunSideBySide) {
  const std::string many = "seq 24 | xargs -P 8 -I@ \"$0\" vertices -g tiny.txt -o @.tsv";
  EXPECT_EQ(run({"sh", "-c", many, built("tests/probe")}).status, 0);
}

TEST_F(Output, AFullDiskIsOneErrorAndTheEarlierResultSurvives) {
  // A small disk that only this test's processes see.
  const Words small_disk = words("unshare --map-root-user --mount sh -c");
  const std::string mount = "mkdir -p disk && mount -t tmpfs -o size=256k none disk";
  if (run(small_disk + Words{mount}).status != 0) GTEST_SKIP() << "no mount namespaces";
  const Words keeping_old{mount + " && echo old >disk/$0; \"$@\"; s=$?; ls -A disk; cat disk/$0;" +
                          " exit $s"};
  succeed(words("generate uniform --scale 17 -o big.txt"));
  for (const auto& [name, arguments] : std::map<std::string, std::string>{
           {"v.h5", "vertices -g big.txt --steps 1 -o disk/v.h5"},
           {"v.tsv", "vertices -g big.txt --steps 1 -o disk/v.tsv"},
           {"w.h5", "walks -g tiny.txt --steps 1000 --width 1000 -o disk/w.h5"},
           {"scratch", "vertices -g big.txt --edges disk --scratch disk -o a.h5"},
           {"saved", "vertices -g big.txt --checkpoint disk --checkpoint-every 0 -o a.h5"}}) {
    const Outcome outcome =
        run(small_disk + keeping_old + Words{name} + probe_command(arguments, 3));
    expect_error(outcome, 1, "No space left on device");
    EXPECT_EQ(outcome.out, name + "\nold\n");
  }
}

TEST_F(Memory, TheDefaultIsAShareOfTheCgroupsLimit) {
  // A mock of both versions' files, which only this test's processes see.
  const Words apart = words("unshare --map-root-user --mount sh -c");
  const std::string mock =
      "mount -t tmpfs none /sys/fs/cgroup && mkdir /sys/fs/cgroup/memory && echo 2097152000 | "
      "tee /sys/fs/cgroup/memory.max >/sys/fs/cgroup/memory/memory.limit_in_bytes";
  if (run(apart + Words{mock}).status != 0) GTEST_SKIP() << "no mount namespaces";
  const Words limited = apart + Words{mock + " && \"$@\"", "sh"};
  EXPECT_THAT(run(limited + probe_command("vertices -g tiny.txt -o a.h5", 2)).err,
              HasSubstr("at most 900 MiB a rank"));
}

TEST_F(Memory, AFailedAllocationOnOneRankEndsAll) {
  write("a.tsv", "old");
  expect_error(probe("vertices -g g.txt --greedy --memory 999T -o a.tsv", 3), 1, "out of memory");
  EXPECT_EQ(read("a.tsv"), "old");
}

TEST_F(Memory, ARunThatCannotFitSaysWhatIsEnough) {
  SKIP_IF_SANITIZED();
  const std::string command = "vertices -g g.txt --ballast 200 -o a.h5 --memory ";
  const Outcome refused = probe(command + "100M");
  expect_error(refused, 1, "needs at least ");
  const int mebibytes = std::stoi(refused.err.substr(refused.err.find("at least ") + 9));
  probe_well(command + std::to_string(mebibytes) + "M");
  const double peak = result("a.h5").number("peak_bytes_max") / kMiB;
  EXPECT_LE(peak, mebibytes);

  const std::string plan = probe(command + "1G --dry-run").out;
  EXPECT_THAT(plan, HasSubstr("in memory"));
  EXPECT_NEAR(std::stod(plan.substr(plan.find("memory a rank") + 13)), peak, 0.2 * peak);
  const int request = 1 + std::stoi(plan.substr(plan.find("ask Slurm for") + 13));
  const Words allotted{"env", "SLURM_MEM_PER_NODE=" + std::to_string(request)};
  EXPECT_THAT(run(allotted + probe_command("vertices -g g.txt --ballast 200 -o a.h5")).err,
              HasSubstr("edges in memory"));
  EXPECT_THAT(probe(command + "100M --dry-run --ranks 8").out, HasSubstr("is too little"));
}

}  // namespace
}  // namespace graphbsp::testing
