// A fixture for tests of the run layer, through tests/programs/probe.cpp.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/graphs.hpp"
#include "tests/support/program.hpp"
#include "tests/support/results.hpp"

namespace graphbsp::testing {

class ProbeTest : public ::testing::Test, public Folder {
 protected:
  ProbeTest() {
    write("g.txt", as_text(random_edges(1, 300, 2000)));
    write("tiny.txt", "0 1\n1 0\n1 5\n");
  }

  /// `arguments` are separated by spaces.
  static Words probe_command(const std::string& arguments, int ranks = 1) {
    return launcher(ranks) + Words{built("tests/probe")} + words(arguments);
  }
  Outcome probe(const std::string& arguments, int ranks = 1) const {
    return run(probe_command(arguments, ranks));
  }
  void probe_well(const std::string& arguments, int ranks = 1) const {
    const Outcome outcome = probe(arguments, ranks);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  Result result(const std::string& name) const { return Result(*this / name); }
};

/// The program ended with `status`, and said `message` once.
inline void expect_error(const Outcome& outcome, int status, const std::string& message) {
  EXPECT_EQ(outcome.status, status) << outcome.err;
  EXPECT_THAT(outcome.err, ::testing::HasSubstr(message));
  EXPECT_EQ(outcome.err.find(message), outcome.err.rfind(message)) << outcome.err;
}

}  // namespace graphbsp::testing
