// A rank dies at a random moment. GRAPHBSP_KILLS="FIRST END" picks the seeds, one for each run.
#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

#include "tests/support/probe.hpp"

namespace graphbsp::testing {
namespace {

namespace fs = std::filesystem;
using Kills = ProbeTest;

Words ranks_of(const Process& mpirun) {
  return words(read_file(fmt::format("/proc/{0}/task/{0}/children", mpirun.id())));
}

TEST_F(Kills, NeverLeaveAPartialResultAndAlwaysResumeToTheSameBits) {
  succeed(words("generate social --scale 14 --weighted -o social.txt"));
  const Words jobs{"pagerank --iterations 20", "ppr --first-source 0 --num-sources 300",
                   "sssp --source 1", "walk --walks 2 --length 40"};
  const auto command = [&](std::size_t job, const std::string& output) {
    return words(jobs[job] + " -g social.txt --checkpoint saved --checkpoint-every 0 -o " + output);
  };
  std::vector<std::map<std::string, std::size_t>> expected;
  std::vector<double> seconds(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    succeed(command(job, "whole.h5"), 3);
    expected.push_back(result("whole.h5").bits());
    for (const char* phase : {"load", "prepare", "compute", "write"}) {
      seconds[job] += result("whole.h5").number(std::string("seconds_") + phase);
    }
  }

  fs::remove(path() / "saved");  // a run makes it just before it loads
  const char* asked = std::getenv("GRAPHBSP_KILLS");
  const Words seeds = words(asked != nullptr ? asked : "0 4");
  std::map<std::string, int> endings;
  for (int run = std::stoi(seeds.at(0)); run < std::stoi(seeds.at(1)); ++run) {
    SCOPED_TRACE(run);
    std::mt19937 random(run);
    const std::size_t job = run % jobs.size();
    fs::remove(path() / "a.h5");
    Process mpirun(path(), launcher(3) + Words{built("graphbsp")} + command(job, "a.h5"));
    while (!fs::exists(path() / "saved") && mpirun.err_so_far().empty()) usleep(500);
    const double delay = std::uniform_real_distribution(0.0, seconds[job])(random);
    std::this_thread::sleep_for(std::chrono::duration<double>(delay));
    if (const Words ranks = ranks_of(mpirun); !ranks.empty()) {
      kill(std::stoi(ranks[random() % ranks.size()]), SIGKILL);
    }
    mpirun.wait();

    const bool finished = fs::exists(path() / "a.h5");
    if (finished) {
      ASSERT_EQ(result("a.h5").bits(), expected[job]);
    }
    succeed(command(job, "a.h5"), 1 + random() % 4);
    ASSERT_EQ(result("a.h5").bits(), expected[job]);
    ASSERT_THAT(list("saved"), ::testing::IsEmpty());
    fs::remove(path() / "saved");
    ++endings[finished                               ? "after the result"
              : result("a.h5").number("resumed") > 0 ? "after a checkpoint"
                                                     : "before a checkpoint"];
  }
  for (const auto& [ending, count] : endings) fmt::print("{} killed {}\n", count, ending);
  EXPECT_FALSE(fs::exists(path() / ".a.h5.partial"));
}

}  // namespace
}  // namespace graphbsp::testing
