// Teams as a user meets them: the default, pipes, messages and a killed run.
#include <fmt/format.h>

#include <csignal>

#include "tests/support/probe.hpp"

namespace graphbsp::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;

class Teams : public ProbeTest {
 protected:
  std::string planned(const std::string& arguments) const {
    const std::string plan = succeed(words(arguments + " --dry-run --threads 1")).out;
    const std::size_t begin = plan.find_first_not_of(' ', plan.find("\nteams") + 6);
    return plan.substr(begin, plan.find('\n', begin) - begin);
  }
};

TEST_F(Teams, TheDefaultFollowsTheJobAndTheSources) {
  EXPECT_EQ(planned("ppr -g g.txt --sources all --ranks 64"), "16 teams of 4 ranks");
  EXPECT_EQ(planned("recommend -g g.txt --sources all --ranks 3"), "1 team of 3 ranks");
  EXPECT_EQ(planned("ppr -g g.txt --num-sources 5 --ranks 64"), "1 team of 64 ranks");
  EXPECT_EQ(planned("ppr -g g.txt --sources all --part 1/50 --ranks 8"), "1 team of 8 ranks");
  EXPECT_EQ(planned("walk -g g.txt --ranks 8"), "8 teams of 1 rank");
  EXPECT_EQ(planned("walk -g g.txt --ranks 8 --edges disk"), "1 team of 8 ranks");
  EXPECT_EQ(planned("walk -g g.txt --ranks 8 --team-size 3"), "2 teams of at least 3 ranks");
  expect_error(graphbsp(words("walk -g g.txt --team-size 2")), 2, "the run has only 1 rank");
}

TEST_F(Teams, TheDefaultIsTheFewestRanksThatHoldTheGraph) {
  SKIP_IF_SANITIZED();
  succeed(words("generate uniform --scale 15 --edge-factor 200 -o g.bin"));
  succeed(words("partition -g g.bin --format bin -o g.h5"));
  const std::string job = "walk -g g.h5 --walks 20 --length 10 --memory 76M --threads 1 ";
  succeed(words(job + "-o a.h5"), 6);
  const int size = static_cast<int>(result("a.h5").number("team_size"));
  ASSERT_THAT(size, ::testing::AnyOf(2, 3));
  EXPECT_EQ(result("a.h5").text("edges_in"), "memory");
  EXPECT_LE(result("a.h5").number("peak_bytes_max"), 76 << 20);
  EXPECT_THAT(succeed(words(job + fmt::format("--dry-run --team-size {}", size - 1)), 6).out,
              ContainsRegex("edges +on disk"));
}

TEST_F(Teams, PipesAreReadOnceAndWrittenInOrder) {
  write("list.txt", succeed(words("walk -g g.txt --length 1 --num-sources 50 -o -")).out);
  const std::string job = "ppr --walks 50 --top 3 -o - ";
  const std::string expected = succeed(words(job + "-g g.txt --sources list.txt")).out;
  const auto in_teams = [&](const std::string& arguments, const std::string& input) {
    return graphbsp(words(job + "--team-size 1 " + arguments), 3, input);
  };
  EXPECT_EQ(in_teams("-g - --sources list.txt", read("g.txt")).out, expected);
  EXPECT_EQ(in_teams("-g g.txt --sources -", read("list.txt")).out, expected);
  expect_error(in_teams("-g g.txt --sources -", "123456789\n"), 2, "123456789");
}

TEST_F(Teams, AKilledRunResumesAtAnotherSize) {
  succeed(words("walk -g g.txt --length 1 --walks 50 -o many.txt"));
  for (const std::string job :
       {"walk -g g.txt --walks 1000 --length 4 --q 2",
        "ppr -g g.txt --sources many.txt --walks 2000 --restart 0.5 --top 5"}) {
    succeed(words(job + " -o whole.h5"));
    const std::string saving = job + " --checkpoint saved -o a.h5 --team-size ";
    Process mpirun(path(), launcher(3) + Words{built("graphbsp")} +
                               words(saving + "1 --checkpoint-every 0 -v"));
    mpirun.await([&] {  // the second checkpoint, as the first has no rows
      const std::string log = mpirun.err_so_far();
      return log.find("saved a checkpoint") != log.rfind("saved a checkpoint");
    });
    const Words ranks = words(read_file(fmt::format("/proc/{0}/task/{0}/children", mpirun.id())));
    ASSERT_FALSE(ranks.empty());
    kill(std::stoi(ranks.back()), SIGKILL);
    mpirun.wait();
    succeed(words(saving + "2"), 5);
    EXPECT_EQ(result("a.h5").bits(), result("whole.h5").bits());
    EXPECT_GT(result("a.h5").number("resumed"), 0);
  }
  EXPECT_THAT(succeed(words("show a.h5 --stats")).out, HasSubstr("2 teams of at least 2 ranks"));
}

}  // namespace
}  // namespace graphbsp::testing
