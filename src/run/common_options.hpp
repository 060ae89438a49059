// The options that every job takes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "graphbsp/run/job.hpp"
#include "src/run/plan.hpp"

namespace graphbsp {

/// "512M", "1.5G" or "8GiB", in powers of 1024. A bare number is bytes.
std::uint64_t parse_size(const std::string& text);

/// A job's whole command line.
class CommandLine {
 public:
  explicit CommandLine(Job& job);
  CommandLine(const CommandLine&) = delete;
  CommandLine& operator=(const CommandLine&) = delete;

  /// Parses, and has the job check. It reads no file, so every rank comes to the same.
  void parse(const std::vector<std::string>& arguments);
  /// The files that the run reads.
  std::vector<std::string> inputs() const;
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
