// Stopping, dying and resuming.
#include <csignal>

#include "tests/support/probe.hpp"

namespace graphbsp::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

const std::string kSaving = " --checkpoint saved --checkpoint-every 0";
const std::string kKill = " --signal 9 --signal-at ";

class Checkpoints : public ProbeTest {
 protected:
  /// Resumes `command`, whose output is a.h5, and compares with an undisturbed run.
  Outcome expect_resumes(const std::string& command, int ranks, int resumed) const {
    Outcome outcome = probe(command + " -o a.h5" + kSaving, ranks);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    probe_well(command + " -o whole.h5");
    EXPECT_EQ(result("a.h5").bits(), result("whole.h5").bits());
    EXPECT_EQ(result("a.h5").number("resumed"), resumed);
    EXPECT_EQ(result("a.h5").text("supersteps"), result("whole.h5").text("supersteps"));
    EXPECT_THAT(list("saved"), IsEmpty());
    return outcome;
  }

  void flip_a_bit(const std::string& name, std::size_t from_end) const {
    std::string bytes = read(name);
    bytes.at(bytes.size() - from_end) ^= 1;
    write(name, bytes);
  }
};

TEST_F(Checkpoints, ASignalToOneRankStopsAllAndAnyRankCountResumes) {
  const std::string command = "vertices -g g.txt -o a.h5 --checkpoint saved --signal-at ";
  expect_error(probe(command + "2", 3), 75, "the same command resumes");
  expect_error(probe(command + "7 --signal " + std::to_string(SIGTERM), 2), 75, "stopped");
  EXPECT_FALSE(fs::exists(path() / "a.h5"));
  // A stop while the first loop is repeated must keep the second loop's checkpoint.
  expect_error(probe(command + "1"), 75, "stopped");
  expect_resumes("vertices -g g.txt", 8, 8);
}

TEST_F(Checkpoints, ADamagedOneFallsBackToTheOneBefore) {
  const std::string dying = "vertices -g g.txt -o a.h5" + kSaving + kKill + "4";
  for (const char* name : {"saved/graphbsp.3.state", "saved/graphbsp.3.manifest"}) {
    EXPECT_EQ(probe(dying).status, 128 + SIGKILL);
    flip_a_bit(name, 60);
    EXPECT_THAT(expect_resumes("vertices -g g.txt", 2, 2).err, HasSubstr("is damaged"));
  }
  probe(dying);
  fs::resize_file(path() / "saved/graphbsp.3.state", 10);
  fs::remove(path() / "saved/graphbsp.2.state");
  EXPECT_THAT(expect_resumes("vertices -g g.txt", 1, 0).err, HasSubstr("from the beginning"));
}

TEST_F(Checkpoints, OneOfAnotherRunIsRefusedByName) {
  write("list.txt", "1\n");
  const std::string rest = " --list list.txt -o a.h5" + kSaving;
  probe("vertices -g g.txt --signal-at 1" + rest);
  const Words saved = list("saved");
  expect_error(probe("vertices -g g.txt --steps 6" + rest, 2), 2,
               "--steps 5, and this run has --steps 6");
  expect_error(probe("vertices -g g.txt --seed 1" + rest), 2, "this run has --seed 1");
  expect_error(probe("vertices -g g.txt --reverse" + rest), 2, "this run has graph");
  write("list.txt", "2\n");
  expect_error(probe("vertices -g g.txt" + rest), 2, "this run has --list");
  EXPECT_EQ(list("saved"), saved);
}

TEST_F(Checkpoints, FinishedRowsAreKept) {
  const std::string command = "rankings -g tiny.txt --steps 20";
  EXPECT_NE(probe(command + " -o a.h5" + kSaving + kKill + "3", 3).status, 0);
  expect_error(probe(command + " -o a.h5 --checkpoint saved --signal-at 4"), 75, "stopped");
  expect_resumes(command, 2, 15);

  const std::string text = "walks -g tiny.txt --steps 20 -o ";
  probe(text + "a.txt" + kSaving + kKill + "4");
  write("saved/graphbsp.rows", read("saved/graphbsp.rows") + std::string(500, 'x'));
  EXPECT_THAT(probe(text + "a.txt" + kSaving, 3).err, HasSubstr("resumed after 9 rows"));
  probe_well(text + "whole.txt");
  EXPECT_EQ(read("a.txt"), read("whole.txt"));
}

TEST_F(Checkpoints, DamagedRowsAreComputedAgain) {
  const std::string command = "walks -g tiny.txt --steps 12";
  probe(command + " -o a.h5" + kSaving + kKill + "4");
  flip_a_bit("saved/graphbsp.rows", 4 * 16);  // in the ninth row
  expect_resumes(command, 3, 6);
}

TEST_F(Checkpoints, FormatOneStillResumes) {
  fs::copy(source_file("tests/data/checkpoint-1/vertices"), path() / "saved");
  expect_resumes("vertices -g tiny.txt", 2, 3);
  fs::copy(source_file("tests/data/checkpoint-1/rankings"), path() / "saved");
  expect_resumes("rankings -g tiny.txt --steps 12", 2, 9);
}

}  // namespace
}  // namespace graphbsp::testing
