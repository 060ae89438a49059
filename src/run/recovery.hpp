// When a run saves, stops and resumes.
#pragma once

#include <cstdint>
#include <optional>

#include "graphbsp/run/run.hpp"
#include "src/checkpoint/checkpoints.hpp"
#include "src/io/result/row_table.hpp"
#include "src/run/console.hpp"

namespace graphbsp {

/// Collective: all that the result depends on, but for --part.
Identity identity_of(const Graph& graph, const RunSettings& settings);

/// Where a run with a checkpoint folder keeps its finished rows.
std::filesystem::path saved_rows_path(const RunSettings& settings);

/// Whether the checkpoint folder has a run that release 0.1.0 began.
bool resumes_first_defaults(const RunSettings& settings);

/// Every member that is not const is collective.
class Recovery {
 public:
  Recovery(const Graph& graph, const RunSettings& settings, Console& console);

  /// Restores `state` if the checkpoint is of this loop, and returns the supersteps made by then.
  std::optional<std::uint64_t> enter_loop(const State* state);
  /// Starts or resumes the rows, which from now on are all that is saved. Returns likewise.
  std::optional<std::uint64_t> begin_rows(RowTable& rows, OutputFile& file);

  /// A request rides in the superstep's own exchanges, so that it costs no message.
  void before_superstep(double time);
  /// May save, and may throw the error that stops the run.
  void between_supersteps(const State* state, std::uint64_t supersteps);

  /// Supersteps or rows taken from a checkpoint.
  std::uint64_t resumed() const { return resumed_; }
  void finish();

 private:
  static constexpr std::uint64_t kRowsLoop = UINT64_MAX;

  void report_damage();
  void save(const State* state, std::uint64_t supersteps);

  Communicator& comm_;
  const RunSettings& settings_;
  Console& console_;
  std::optional<Checkpoints> checkpoints_;
  RowTable* rows_ = nullptr;
  std::uint64_t saved_rows_ = 0;
  std::uint64_t loop_ = 0;
  std::uint64_t resumed_ = 0;
  std::size_t damage_reported_ = 0;
  double next_save_;
};

}  // namespace graphbsp
