// Runs a vertex job on one rank, and then for the same bits on all ranks, with threads, from disk,
// and across stops.
#pragma once

#include <gtest/gtest.h>
#include <mpi.h>

#include <optional>
#include <string>

#include "tests/support/program.hpp"
#include "tests/support/results.hpp"
#include "tests/support/vertex_oracles.hpp"

namespace graphbsp::testing {

class EveryWay : public ::testing::Test {
 protected:
  EveryWay();
  ~EveryWay() override;

  /// Returns the effective edges, on the root.
  TestEdges use(const TestEdges& edges, const Shape& shape = {});
  /// Leaves the result of one rank and one thread for `result` and `column`. Returns how often the
  /// job was stopped and resumed, which it cannot be in its last superstep.
  int run_every_way(const Words& command, int most_stops = 3, bool must_stop = true);
  /// For a job that may end in its first superstep.
  void run_short_job(const Words& command) { run_every_way(command, 1, false); }

  /// These three are for the root.
  Result result() const { return Result(path("plain.h5")); }
  ByVertex column(const std::string& dataset) const;
  double supersteps_on_all_ranks() const { return supersteps_on_all_ranks_; }
  /// In the folder, on every rank.
  std::string path(const std::string& name) const { return path_ + name; }

  std::optional<Folder> folder_;  // on the root

 private:
  void run(const Words& command, const std::string& output, MPI_Comm ranks) const;
  bool stops(const Words& command, MPI_Comm ranks) const;
  void expect_same_bits(const std::string& how) const;

  std::string path_;
  Words graph_options_;
  double supersteps_on_all_ranks_ = 0;
};

}  // namespace graphbsp::testing
