// A job: its options, what it needs, and what it does. The same class serves the graphbsp command,
// a user's own program and a library call.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

#include "graphbsp/core/footprint.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/graph_options.hpp"
#include "graphbsp/run/options.hpp"
#include "graphbsp/run/run.hpp"

namespace graphbsp {

/// Which of Run's four `write` functions the job calls. Jobs that write rows get --part.
enum class ResultShape { kPerVertex, kRankings, kWalks, kOwnFile };

struct JobInfo {
  std::string name;
  std::string summary;
  std::string example{};  // the arguments after the job's name
  ResultShape shape = ResultShape::kPerVertex;
  /// The smallest default team, on a node that has so many ranks. Above 0, the job gets
  /// --team-size. Only for a job whose rows all come from `write_walks` or `rank_sources`. Each
  /// team then calls Job::run with a copy of the graph, and `run.comm()` is the team.
  int least_team = 0;
};

/// A rough measure of a job's rows, to tell whether they pay for more copies of the graph.
struct RowWork {
  double rows = 0;  // 0 if that is not known, as for a list in a pipe: they then count as many
  /// A row takes as long as loading and laying out this many edges.
  double edges_per_row = 0;
};

class Job {
 public:
  virtual ~Job() = default;

  virtual JobInfo info() const = 0;
  /// Adds the job's own options.
  virtual void declare(Options& /*options*/) {}
  /// After parsing: refuses combinations, settles defaults that depend on other options, and says
  /// how the graph is to be read. `options` has the common ones too. `graph.weights` is kRequired
  /// if --weighted was given, else kIgnored: a job that has no use for weights refuses the option.
  virtual void check(Options& options, GraphOptions& /*graph*/) {
    options.refuse("--weighted", "has no effect on this job");
  }
  /// After `check`, if the run resumes a checkpoint that release 0.1.0 began. A job whose defaults
  /// have changed since goes back to the old ones, and returns the options that they amount to.
  virtual std::string adopt_first_defaults(const Options& /*options*/) { return {}; }
  /// The sum of its structures' footprints on a rank that has `share`. Not collective.
  virtual Footprint footprint(const GraphShare& /*share*/) const { return {}; }
  /// For a job that can run in teams. Not collective.
  virtual RowWork row_work(const GraphShare& /*share*/) const { return {}; }
  /// Called on every rank.
  virtual void run(Run& run) = 0;
};

// These two are the command line's, and are defined with it.

/// Collective: does what `graphbsp JOB arguments...` does, on the caller's ranks. A failure is the
/// same Error on every rank. It works in a Session of its own, made from --threads,
/// --memory and --scratch; --memory counts all that the process holds. A request to stop the
/// caller's session stops it too.
void run_job(Job& job, const std::vector<std::string>& arguments, MPI_Comm ranks);

/// All of main() for a program of one job: MPI, signals, --help, messages and the exit status.
int job_main(Job& job, int argc, char** argv);

}  // namespace graphbsp
