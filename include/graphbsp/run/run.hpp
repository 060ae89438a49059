// One run of a job on a graph: the superstep loop, the result, and what the user is told.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "graphbsp/checkpoint/state.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/attributes.hpp"
#include "graphbsp/io/column.hpp"
#include "graphbsp/io/destination.hpp"
#include "graphbsp/io/input_report.hpp"
#include "graphbsp/io/rows.hpp"
#include "graphbsp/run/listener.hpp"

namespace graphbsp {

class NameList;
class RowTask;

/// The `index`th, from 1, of `count` even shares of a job's rows.
struct Part {
  std::uint64_t index = 1;
  std::uint64_t count = 1;
};

/// By default a run is silent and has no output and no checkpoints, as a library call should be.
struct RunSettings {
  std::string job = "job";
  std::uint64_t seed = 0;
  Destination output{};
  Listener* listener = nullptr;
  Verbosity verbosity = Verbosity::kNormal;
  std::filesystem::path checkpoint_folder{};
  double checkpoint_seconds = 600;
  Part part{};
  InputReport input{};
  Attributes attributes{};
  /// What the result depends on beside the graph and the seed. A checkpoint must agree with it.
  Attributes identity{};
};

/// Unless it says otherwise, every member that is not const is collective.
class Run {
 public:
  /// Use it inside `graph.comm().together`.
  explicit Run(const Graph& graph, RunSettings settings = {});
  ~Run();
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  const Graph& graph() const { return graph_; }
  Communicator& comm() const { return graph_.comm(); }
  std::uint64_t seed() const { return settings_.seed; }
  const InputReport& input() const { return settings_.input; }

  /// The superstep loop: calls `superstep` until it returns false, which it must do on all ranks at
  /// once. Between two supersteps the run may save `state` to a checkpoint, and may stop. Loops may
  /// follow one another, but do not nest.
  ///
  /// A resumed job starts from its top, so set `state` up as for a fresh start: the loop in which
  /// the checkpoint was made then overwrites it, and earlier loops simply run again. Once a job
  /// writes rows, they are all that is saved, and `state` is not used.
  void loop(State& state, const std::function<bool()>& superstep);
  /// A loop that cannot be resumed in the middle, or one of a job that writes rows.
  void loop(const std::function<bool()>& superstep);
  /// Over all loops, including those taken from a checkpoint.
  std::uint64_t supersteps() const;

  /// The next four are not collective, and only rank 0's calls take effect. The first two are cheap
  /// enough for every superstep. `set_progress` gives the estimate of the time left. Without a
  /// call, it follows the rows written.
  void set_progress(double done, double total) { fraction_done_ = total > 0 ? done / total : -1; }
  /// Vertices or walkers at work in this superstep, for --verbose.
  void set_active(std::uint64_t count) { active_ = count; }
  /// A line for the user, unless --quiet.
  void note(const std::string& line);
  void set_attribute(const std::string& name, Attribute value);

  /// A job writes its result in one of these four ways, once.
  /// /vertex, and a dataset for each column.
  void write(const std::vector<Column>& columns);
  /// /source, /vertex and /score, for a job of `rows` rows in all. Compute those from the writer's
  /// `next_row()` to before its `end_row()`. `with_precision` adds /precision.
  RankingWriter& write_rankings(std::uint64_t rows, std::uint64_t top,
                                const NameList* set_names = nullptr, bool with_precision = false);
  /// /walk, likewise.
  WalkWriter& write_walks(std::uint64_t rows, std::uint64_t length);
  /// An HDF5 file of the job's own making: `write` fills the empty file at the path it is given.
  /// The run adds the attributes that the file lacks.
  void write_file(const std::function<void(const std::filesystem::path&)>& write);

  /// Takes `task` through the rows that `writer` still lacks, a window at a time, and shares them
  /// out among the teams. Programs reach it through `write_walks` and `rank_sources`.
  void compute_rows(const RowWriter& writer, RowTask& task);

  /// Calls `job`. If one of several teams is stopped in it, all save their rows and stop.
  void carry_out(const std::function<void()>& job);
  /// Gives the result its name and removes the checkpoints. The command line and KeptGraph call
  /// this and `carry_out`; a job does not.
  void finish();

 private:
  struct Parts;
  void run_loop(State* state, const std::function<bool()>& superstep);

  const Graph& graph_;
  RunSettings settings_;
  double fraction_done_ = -1;
  std::uint64_t active_ = 0;
  std::unique_ptr<Parts> parts_;
};

}  // namespace graphbsp
