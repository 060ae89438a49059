// What --dry-run and a refusal say must hold when the job runs.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <future>
#include <map>
#include <mutex>
#include <regex>

#include "graphbsp/core/memory.hpp"
#include "graphbsp/core/random.hpp"
#include "src/library/machine.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::HasSubstr;

/// A line for each job, with options that keep it short. Every graph has a vertex 0.
// clang-format off
const std::vector<std::string> kJobs{
    "betweenness --samples 2",
    "bfs --source 0",
    "cdlp --iterations 1",
    "degree",
    "kcore",
    "lcc",
    "leiden --iterations 1",
    "pagerank --iterations 1",
    "partition",
    "ppr --source 0",
    "propagate --hops 1",
    "recommend --source 0",
    "scc",
    "sssp --source 0",
    "walk --length 3 --q 10",
    "wcc",
};
// clang-format on

/// Large enough that the arrays outweigh the program itself.
const std::map<std::string, std::string> kGraphs{{"wide_ids", "wide.txt"},
                                                 {"names", "names.txt"},
                                                 {"hub", "star.txt --undirected"},
                                                 {"prepared", "social.h5"}};

/// Made once, for all tests.
const Folder& graphs() {
  static const auto kFolder = [] {
    auto folder = std::make_unique<Folder>();
    std::string wide = "0 1\n";
    std::string names = "0 1\n";
    for (std::uint64_t edge = 0; edge < 150'000; ++edge) {
      const auto end = [&](int side) {
        return random_bits(below(random_bits(edge, side), 250'000)) >> 2;
      };
      wide += fmt::format("{} {}\n", end(0), end(1));
      if (edge % 3 > 0)
        names += fmt::format("example.org/people/{0:x} example.org/people/{1:x}\n", end(0), end(1));
    }
    folder->write("wide.txt", wide);
    folder->write("names.txt", names + "0 2\n");  // above names, "0 1" is pandas' header
    folder->succeed(words("generate star --scale 18 -o star.txt"));
    folder->succeed(words("generate social --scale 16 --weighted -o social.txt"));
    folder->write("social.txt",
                  "0\t1\t1\n0\t2\t1\n0\t3\t1\n" + folder->read("social.txt"));  // no dead end
    folder->succeed(words("partition -g social.txt -o social.h5"));
    return folder;
  }();
  return *kFolder;
}

/// The size that follows `label` in the text.
double bytes_after(const std::string& label, const std::string& text) {
  std::smatch found;
  if (!std::regex_search(text, found, std::regex(label + " +([0-9.]+) ([KMG]?)i?B"))) {
    throw std::runtime_error(fmt::format("no '{}' in: {}", label, text));
  }
  return std::stod(found[1]) *
         std::pow(1024, found[2].length() == 0 ? 0 : std::string("KMG").find(found[2]) + 1);
}

/// One job on one graph.
class Trial {
 public:
  void choose(const std::string& job, const std::string& graph, int ranks = 1,
              const std::string& output = "result.h5") {
    ranks_ = ranks;
    output_ = results_ / output;
    command_ = words(fmt::format("{} -g {}", job, graph)) + Words{"-o", output_};
    if (job.starts_with("propagate"))
      command_ = command_ + Words{"--features", features_for(graph)};
  }
  Outcome run(const Words& more, const Words& before = {}) const {
    const Words threads{"env", ranks_ == 1 ? "OMP_NUM_THREADS=2" : "OMP_NUM_THREADS=1"};
    return graphs().run(threads + before + launcher(ranks_) + Words{built("graphbsp")} + command_ +
                        more);
  }
  static Words with_memory(double bytes) {
    return {"--memory", std::to_string(std::llround(bytes))};
  }

  void expect_advice_to_hold(const Words& options = {}) const {
    const std::string plan = run(options + Words{"--dry-run"}).out;
    SCOPED_TRACE(plan);
    const double allotted = std::ceil(bytes_after("ask Slurm for", plan) * ranks_ / kMiB);
    const Outcome outcome = run(options, {"env", fmt::format("SLURM_MEM_PER_NODE={}", allotted)});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr(plan.contains("on disk") ? "on disk" : "in memory"));
    if (!plan.contains("not known")) {
      EXPECT_LE(std::filesystem::file_size(output_), bytes_after("output", plan));
    }
    if (!output_.ends_with(".h5")) return;
    static std::mutex hdf5_mutex;
    const std::lock_guard lock(hdf5_mutex);
    const Result result(output_);
    const double peak = result.number("peak_bytes_max");
    EXPECT_NEAR(bytes_after("memory a rank", plan), peak, 0.2 * peak);
    EXPECT_LE(result.number("scratch_bytes_max"), bytes_after("scratch a rank", plan));
  }

  void expect_to_run_in(double memory) const {
    const Outcome outcome = run(with_memory(memory));
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LE(Result(output_).number("peak_bytes_max"), memory);
  }

  void expect_refusal_to_hold(double too_little) const {
    const Outcome refused = run(with_memory(too_little));
    ASSERT_EQ(refused.status, 1) << refused.err;
    expect_to_run_in(bytes_after("needs at least", refused.err));
  }

 protected:
  /// A row for each vertex, as any result has.
  std::string features_for(const std::string& graph) const {
    const std::string file = results_ / "degree.h5";
    graphs().succeed(words("degree -g " + graph) + Words{"-o", file});
    return file + ":out_degree";
  }

  Folder results_;
  Words command_;
  std::string output_;
  int ranks_ = 1;
};

class Plan : public ::testing::Test, public Trial {
 protected:
  void SetUp() override { SKIP_IF_SANITIZED(); }
};

class EveryJob : public Plan, public ::testing::WithParamInterface<std::string> {};

TEST_P(EveryJob, PeaksAsPlannedWithinTheAdvisedMemoryAndSpace) {
  // Side by side, as much of a short run is spent waiting for MPI to start.
  std::vector<std::future<void>> trials;
  trials.reserve(kGraphs.size());
  for (const auto& graph : kGraphs) {
    trials.push_back(std::async(std::launch::async, [&graph, job = GetParam()] {
      for (const int ranks : {1, 3}) {
        SCOPED_TRACE(fmt::format("{} on {} ranks", graph.first, ranks));
        Trial trial;
        trial.choose(job, graph.second, ranks);
        trial.expect_advice_to_hold();
      }
    }));
  }
  for (std::future<void>& trial : trials) trial.get();
}

TEST_P(EveryJob, RunsOnAHubInTheMemoryThatARefusalNames) {
  choose(GetParam(), kGraphs.at("hub"));
  expect_refusal_to_hold(kMiB);
}

INSTANTIATE_TEST_SUITE_P(, EveryJob, ::testing::ValuesIn(kJobs),
                         [](const auto& job) { return words(job.param)[0]; });

TEST_F(Plan, RefusalsHoldWhereEvenTheIdsDoNotFit) {
  for (const char* graph : {"wide.txt", "names.txt"}) {
    for (const int ranks : {1, 3}) {
      SCOPED_TRACE(fmt::format("{} on {} ranks", graph, ranks));
      choose("wcc", graph, ranks);
      expect_refusal_to_hold(42 * kMiB);
    }
  }
}

TEST_F(Plan, HoldsForRanksThatTheDryRunDoesNotHave) {
  for (const auto& [kind, graph] : kGraphs) {
    SCOPED_TRACE(kind);
    choose("cdlp --iterations 1", graph);
    const std::string plan = run(words("--dry-run --ranks 3 --threads 1")).out;
    choose("cdlp --iterations 1", graph, 3);
    expect_to_run_in(bytes_after("at least", plan));
  }
}

TEST_F(Plan, CountsScratchForEdgesOnDisk) {
  // The walk ignores the weights, so the repeats that were kept for them are merged in a copy.
  for (const char* job : {"walk --length 3", "pagerank --weighted --iterations 1"}) {
    choose(job, "social.h5");
    expect_advice_to_hold(words("--edges disk"));
    EXPECT_GT(Result(output_).number("scratch_bytes_max"), kMiB);
  }
}

TEST_F(Plan, CountsTheEdgesThatWaitToBeMerged) {
  choose("sssp --source 0 --repeats sum", "social.txt");
  expect_advice_to_hold();
  EXPECT_GT(Result(output_).number("scratch_bytes_max"), kMiB);
}

TEST_F(Plan, CountsExcludedPairs) {
  choose("ppr --source 0 --exclude-pairs social.txt", "social.h5");
  expect_advice_to_hold();
  expect_refusal_to_hold(42 * kMiB);
}

TEST_F(Plan, CountsScratchForSortingInTheLeastMemory) {
  choose("cdlp --iterations 1", "social.txt");
  const double least = bytes_after("at least", run({"--dry-run"}).out);
  const std::string plan = run(with_memory(least) + Words{"--dry-run"}).out;
  expect_to_run_in(least);
  EXPECT_LE(Result(output_).number("scratch_bytes_max"), bytes_after("scratch a rank", plan));
}

TEST_F(Plan, CountsLongNamesInTheOutput) {
  std::string graph;
  for (int vertex = 0; vertex < 200; ++vertex)
    graph += fmt::format("{:x>900} {:x>900}\n", vertex, (vertex + 1) % 200);
  const std::string text = results_.write("long.txt", graph);
  results_.succeed(words("partition -g long.txt -o long.h5"));
  for (const char* job : {"wcc", "walk --length 5", "ppr --sources all --top 3"}) {
    choose(job, results_ / "long.h5", 1, "result.tsv");
    expect_advice_to_hold();
  }
  choose("wcc", text);
  expect_advice_to_hold();
}

TEST_F(Plan, TheDefaultBudgetStaysWithinUlimit) {
  choose("pagerank --iterations 1", "wide.txt");
  for (const char* limit : {"-v 400000", "-d 200000"}) {
    const Words limited{"sh", "-c", fmt::format("ulimit {} && exec \"$@\"", limit), "sh"};
    const Outcome outcome = run({}, limited);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LT(bytes_after("at most", outcome.err), std::stod(limit + 3) * kKiB);
  }
}

TEST_F(Plan, ScratchOnTmpfsCountsAsMemory) {
  if (!is_in_memory("/dev/shm")) GTEST_SKIP() << "/dev/shm is no tmpfs";
  choose("cdlp --iterations 1", "social.txt");
  const double on_a_disk =
      bytes_after("at least", run({"--dry-run"}, {"env", "TMPDIR=/var/tmp"}).out);
  const double on_tmpfs =
      bytes_after("at least", run({"--dry-run"}, {"env", "TMPDIR=/dev/shm"}).out);
  EXPECT_GT(on_tmpfs, on_a_disk);
  const Outcome refused =
      run({}, {"env", "TMPDIR=/dev/shm",
               fmt::format("SLURM_MEM_PER_NODE={}", allocation_for(on_a_disk) / kMiB)});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("give --scratch a folder on a disk"));
}

}  // namespace
}  // namespace graphbsp::testing
