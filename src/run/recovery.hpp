// When a run saves, stops and resumes.
#pragma once

#include <cstdint>
#include <optional>

#include "graphbsp/run/run.hpp"
#include "src/checkpoint/checkpoints.hpp"
#include "src/io/result/row_table.hpp"
#include "src/run/reporter.hpp"

namespace graphbsp {

/// Collective: all that the result depends on, but for --part.
Identity identity_of(const Graph& graph, const RunSettings& settings);

/// Where a run with a checkpoint folder keeps its finished rows.
std::filesystem::path saved_rows_path(const RunSettings& settings);

/// Whether the checkpoint folder has a run that release 0.1.0 began.
bool resumes_first_defaults(const RunSettings& settings);

/// Every member that is not const is collective for all teams, unless it says otherwise.
class Recovery {
 public:
  Recovery(const Graph& graph, const RunSettings& settings, Reporter& reporter);

  /// Restores `state` if the checkpoint is of this loop, and returns the supersteps made by then.
  std::optional<std::uint64_t> enter_loop(const State* state);
  /// Starts or resumes the rows, which from now on are all that is saved. Returns likewise.
  std::optional<std::uint64_t> begin_rows(RowTable& rows, ResultSink& result);

  /// Not collective. Raises a flag for the next roll call, which costs no extra message. A request
  /// to stop is raised on `hearers`, and one to save on the communicator of all teams.
  void raise_requests(Communicator& hearers, double time);
  /// May save, and may throw the error that stops the run.
  void serve_requests(const State* state, std::uint64_t supersteps);
  /// Saves, if the run makes checkpoints, and throws that error.
  [[noreturn]] void stop(const State* state, std::uint64_t supersteps);

  /// Supersteps or rows taken from a checkpoint.
  std::uint64_t resumed() const { return resumed_; }
  void finish();

 private:
  static constexpr std::uint64_t kRowsLoop = UINT64_MAX;

  void report_damage();
  void save(const State* state, std::uint64_t supersteps);

  Communicator& comm_;
  const RunSettings& settings_;
  Reporter& reporter_;
  std::optional<Checkpoints> checkpoints_;
  RowTable* rows_ = nullptr;
  std::uint64_t saved_rows_ = 0;
  std::uint64_t loop_ = 0;
  std::uint64_t resumed_ = 0;
  std::size_t damage_reported_ = 0;
  double next_save_;
};

}  // namespace graphbsp
