// Jobs in teams, run inside the test's own ranks.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/session.hpp"
#include "graphbsp/jobs/registry.hpp"
#include "graphbsp/walk/rank_sources.hpp"
#include "tests/support/graphs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"
#include "tests/support/world.hpp"

namespace graphbsp::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;

class Teams : public ::testing::Test {
 protected:
  /// All ranks work in rank 0's folder.
  void SetUp() override {
    const TestEdges edges = random_edges(1, 200, 1500);
    std::string named = "from,to,weight\n";
    std::string wide;
    std::string sets;
    std::string pairs;
    for (const auto& [source, target, weight] : edges) {
      named += fmt::format("v{},v{},0.{}\n", source, target, 1 + (source + target) % 9);
      wide += fmt::format("{} {}\n", source << 33, target << 33);
      sets += fmt::format("set{} v{}\n", source % 23, target);
      pairs += fmt::format("set{} v{}\n", target % 23, source);
    }
    own_.write("g.txt", as_text(edges));
    own_.write("named.csv", named);
    for (int i = 0; i < 200; ++i) named += fmt::format("v1,w{},1\n", i);
    own_.write("ragged.csv", named + "v1," + std::string(4000, 'z') + ",1\n");
    own_.write("wide.txt", wide);
    own_.write("sets.txt", sets);
    own_.write("pairs.txt", pairs.substr(0, pairs.find('\n', 2000) + 1));
    fs::current_path(world().broadcast(own_.path()));
  }
  void TearDown() override {
    fs::current_path(before_);
    world().barrier();
  }

  static void run(Job& job, const std::string& arguments, MPI_Comm ranks = MPI_COMM_WORLD) {
    run_job(job, words(arguments + " --quiet --threads 1"), ranks);
  }
  static void run_alone(Job& job, const std::string& arguments) {
    world().together([&] {
      if (world().is_root()) run(job, arguments, MPI_COMM_SELF);
    });
  }
  static Error error_of(Job& job, const std::string& arguments) {
    try {
      run(job, arguments);
    } catch (const Error& error) {
      return error;
    }
    return {ExitStatus::kDone, ""};
  }

  static void expect_same(const std::string& name, const std::string& expected) {
    if (!world().is_root()) return;
    if (!name.ends_with(".h5")) {
      EXPECT_TRUE(read_file(name) == read_file(expected));
      return;
    }
    EXPECT_EQ(Result(name).bits(), Result(expected).bits());
    for (const auto& [key, value] : Result(expected).attributes()) {
      if (!key.starts_with("checksum_") && !key.starts_with("verified_")) continue;
      EXPECT_EQ(Result(name).text(key), to_text(value)) << key;
    }
  }

  /// Of these sizes, 2 does not divide 3 ranks, and 3 does not divide 8.
  static void expect_same_at_every_size(const std::string& name, const std::string& arguments,
                                        const std::string& ending) {
    SCOPED_TRACE(name + " " + arguments);
    run_alone(*make_job(name), arguments + " -o alone." + ending);
    for (const int size : {1, 2, 3, 8}) {
      if (size > world().size()) continue;
      SCOPED_TRACE(size);
      run(*make_job(name), fmt::format("{} --team-size {} -o teams.{}", arguments, size, ending));
      expect_same("teams." + ending, "alone." + ending);
      if (ending != "h5" || !world().is_root()) continue;
      EXPECT_EQ(Result("teams.h5").number("team_size"),
                2 * size <= world().size() ? size : world().size());
    }
  }

 private:
  fs::path before_ = fs::current_path();
  Folder own_;
};

TEST_F(Teams, RankingsHaveTheSameBitsAtEverySize) {
  run(*make_job("partition"), "-g named.csv --weighted -o named.h5");
  expect_same_at_every_size(
      "ppr", "-g g.txt --sources all --top 5 --restart 0.6 --part 2/3 --verify 3", "h5");
  expect_same_at_every_size(
      "ppr", "-g named.h5 --seed-sets sets.txt --exclude-pairs pairs.txt --walks 100 --restart 0.6",
      "h5");
  expect_same_at_every_size(
      "ppr", "-g ragged.csv --num-sources 3 --method exact --tolerance 0.01 --restart 0.6", "h5");
  expect_same_at_every_size(
      "ppr", "-g g.txt -s 30 --walks 50 --restart 0.6 --output-format drunkardmob", "bin");
  expect_same_at_every_size("recommend", "-g named.csv --bipartite -s 40 --walks 100 --restart 0.6",
                            "tsv");
}

TEST_F(Teams, WalksHaveTheSameBitsAtEverySize) {
  expect_same_at_every_size("walk", "-g wide.txt --walks 30 --length 6", "h5");
  expect_same_at_every_size("walk", "-g g.txt --num-sources 3 --length 6 --q 2", "h5");
  expect_same_at_every_size(
      "walk", "-g named.csv --weighted --edges disk --walks 20 --length 5 --part 1/2", "tsv");
  expect_same_at_every_size("walk", "-g named.csv --weighted --repeats max --length 5", "tsv");
}

/// Ranks all sources, and calls `hook` on the last rank at each of these points.
class HookedJob final : public Job {
 public:
  enum Point { kBeforeRows, kInTeamsOwnCalls, kBeforeAppend, kAfterAppend, kAtTheEnd, kPoints };

  std::function<void(Point)> hook = [](Point) {};
  int least_team = 1;
  bool uses_driver = true;

  JobInfo info() const override { return {"hooked", "", "", ResultShape::kRankings, least_team}; }

  void run(Run& run) override {
    const auto reach = [&](Point point) {
      if (world().rank() == world().size() - 1) hook(point);
    };
    Sources sources(run, {.list = "all"});
    reach(kBeforeRows);
    RankingWriter& writer = run.write_rankings(sources.size(), 3);
    if (!uses_driver) return writer.append({});
    const auto take = [&](const SourceWindow& window, const RankedRows& rows) {
      reach(kInTeamsOwnCalls);
      run.loop([] { return false; });
      reach(kBeforeAppend);
      writer.append(
          {window.labels.span().subspan(rows.first_row, rows.size()), rows.vertices, rows.scores});
      reach(kAfterAppend);
    };
    // Rows that claim so much memory come in small windows.
    rank_sources(run, {.restart = 0.8, .top = 3, .walks = 20}, sources, writer, take,
                 memory::budget() / 48);
    reach(kAtTheEnd);
  }
};

/// Two teams, if there are two ranks.
std::string in_two_teams() {
  return fmt::format(" --team-size {}", std::max(1, world().size() / 2));
}

TEST_F(Teams, AnErrorOnOneRankEndsAllWhereverItComes) {
  for (int at = 0; at < HookedJob::kPoints; ++at) {
    HookedJob job;
    job.hook = [&](int point) {
      if (point == at) throw bad_input("failed at {}", at);
    };
    const Error error = error_of(job, "-g g.txt -o a.h5" + in_two_teams());
    EXPECT_EQ(error.what(), fmt::format("failed at {}", at));
    EXPECT_EQ(error.status(), ExitStatus::kBadInput);
    EXPECT_FALSE(fs::exists("a.h5"));
  }
}

TEST_F(Teams, AStopOnOneRankSavesAllRowsSoFarAndResumesAtAnotherSize) {
  HookedJob job;
  for (const auto& [at, ending] :
       {std::pair(HookedJob::kInTeamsOwnCalls, "h5"), std::pair(HookedJob::kBeforeAppend, "tsv")}) {
    const std::string output = fmt::format("a.{}", ending);
    job.hook = [](int) {};
    run_alone(job, "-g g.txt -o alone-" + output);
    int calls = 0;
    job.hook = [&, at = at](int point) {
      if (point == at && ++calls == 2) Session::current().request_stop();
    };
    const std::string arguments = "-g g.txt --checkpoint saved -o " + output;
    const Error error = error_of(job, arguments + in_two_teams());
    EXPECT_EQ(error.status(), ExitStatus::kStopped);
    EXPECT_THAT(error.what(), HasSubstr("resumes from the checkpoint"));
    run(job, arguments + fmt::format(" --team-size {}", world().size() == 8 ? 3 : world().size()));
    expect_same(output, "alone-" + output);
  }
  if (!world().is_root()) return;
  EXPECT_GT(Result("a.h5").number("resumed"), 0);
}

TEST_F(Teams, OnlyAJobThatAsksForThemGetsThemAndItMustUseTheDriver) {
  HookedJob job;
  job.least_team = 0;
  EXPECT_THAT(error_of(job, "-g g.txt -o a.h5 --team-size 1").what(), HasSubstr("--team-size"));
  run(job, "-g g.txt -o a.h5");
  EXPECT_FALSE(world().is_root() && Result("a.h5").attributes().contains("rank_team"));
  if (world().size() == 1) return;
  job.least_team = 1;
  job.uses_driver = false;
  EXPECT_THAT(error_of(job, "-g g.txt -o b.h5").what(), HasSubstr("through write_walks"));
}

}  // namespace
}  // namespace graphbsp::testing
