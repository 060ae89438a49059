// A rank dies at a random moment. GRAPHBSP_KILLS="FIRST END" picks the seeds, one for each run.
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <random>

#include "tests/support/probe.hpp"

namespace graphbsp::testing {
namespace {

namespace fs = std::filesystem;
using Kills = ProbeTest;

Words ranks_of(const Process& mpirun) {
  return words(read_file(fmt::format("/proc/{0}/task/{0}/children", mpirun.id())));
}

enum Moment { kLoading, kComputing, kCheckpointing, kWriting };

/// The log tells where the run is, however busy the machine.
void await_moment(const Process& mpirun, const fs::path& checkpoints, int moment,
                  std::uint64_t supersteps, std::mt19937& random) {
  const auto said = [&](const std::string& text) { return mpirun.err_so_far().contains(text); };
  const auto superstep = [&](std::uint64_t number) {
    mpirun.await([&] { return said(fmt::format("superstep {}: ", number)) || said("wrote "); });
  };
  mpirun.await([&] { return fs::exists(checkpoints) || said("graph: "); });
  if (moment == kWriting) superstep(supersteps);
  if (moment == kComputing || moment == kCheckpointing) superstep(1 + random() % supersteps);
  const unsigned most_microseconds = moment == kCheckpointing ? 500 : 10000;
  usleep(random() % most_microseconds);
}

TEST_F(Kills, NeverLeaveAPartialResultAndAlwaysResumeToTheSameBits) {
  succeed(words("generate social --scale 14 --weighted -o social.txt"));
  const Words jobs{"pagerank --iterations 10", "ppr --first-source 0 --num-sources 300",
                   "sssp --source 1", "walk --walks 2 --length 10"};
  const auto command = [&](std::size_t job, const std::string& output) {
    return words(jobs[job] + " -g social.txt --checkpoint saved --checkpoint-every 0 -v -o " +
                 output);
  };
  std::vector<std::map<std::string, std::size_t>> expected;
  std::vector<std::uint64_t> supersteps;
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    succeed(command(job, "whole.h5"), 3);
    expected.push_back(result("whole.h5").bits());
    supersteps.push_back(std::stoull(result("whole.h5").text("supersteps")));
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
    await_moment(mpirun, path() / "saved", (run + run / 4) % 4, supersteps[job], random);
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
