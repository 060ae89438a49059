// All that a user can ask of a job: its own options, and those that every job takes. The command
// line and KeptGraph fill in the same table.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "graphbsp/run/job.hpp"
#include "src/run/plan.hpp"

namespace graphbsp {

class Request {
 public:
  explicit Request(Job& job);
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;

  /// Once the options are assigned: refuses combinations, and has the job check. Every rank comes
  /// to the same.
  void check();
  /// The files that the run reads.
  std::vector<std::string> inputs() const;
  /// Each option that takes effect.
  Attributes attributes() const;
  ResultShape shape() const { return info_.shape; }

  Options options;
  GraphOptions graph;
  RunSettings settings;
  std::optional<int> threads;
  std::optional<std::uint64_t> memory;
  std::string scratch;
  EdgePlace edges = EdgePlace::kAuto;
  std::optional<int> team_size;
  bool dry_run = false;
  std::optional<int> planned_ranks;
  /// Rows of `options` before this one are the job's own.
  std::size_t job_options = 0;

 private:
  void declare_graph();
  void declare_output();
  void declare_running();
  void settle_output();

  Job& job_;
  JobInfo info_;
  bool quiet_ = false;
  bool verbose_ = false;
};

}  // namespace graphbsp
