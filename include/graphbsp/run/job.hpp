// A job: its options, what it needs, and what it does. The same class serves the graphbsp command,
// a user's own program and a library call.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/graph_options.hpp"
#include "graphbsp/run/options.hpp"
#include "graphbsp/run/run.hpp"

namespace graphbsp {

/// Which of Run's ways to write the job takes. Jobs that write rows get --part.
enum class ResultShape { kPerVertex, kRankings, kWalks, kOwnFile };

struct JobInfo {
  std::string name;
  std::string summary;
  std::string example{};  // the arguments after the job's name
  ResultShape shape = ResultShape::kPerVertex;
};

/// Bytes on the fullest rank, beyond the graph's own ids and out-edges.
struct Footprint {
  /// What the job cannot do without, wherever the edges are.
  std::uint64_t fixed_bytes = 0;
  /// Its own layouts of the edges, when in memory. A job keeps them where the out-edges are:
  /// see `graph.out_edges().residence()`.
  std::uint64_t edge_bytes = 0;
  /// Of the whole result in HDF5, not of a rank; 0 if that is not known before the run.
  std::uint64_t output_bytes = 0;
  /// What it takes on top where there is room, for larger batches.
  std::uint64_t optional_bytes = 0;
  /// Edges that wait to be sorted into its layouts: in memory where there is room, else in scratch.
  std::uint64_t sort_bytes = 0;
  /// What else it keeps in scratch when the edges are on disk.
  std::uint64_t parked_bytes = 0;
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
  virtual Footprint footprint(const GraphShare& /*share*/) const { return {}; }
  /// Called on every rank.
  virtual void run(Run& run) = 0;
};

/// Collective: does what `graphbsp JOB arguments...` does, on the caller's ranks. A failure is the
/// same Error on every rank. --threads and --memory hold for the process until it returns.
void run_job(Job& job, const std::vector<std::string>& arguments, MPI_Comm ranks);

/// All of main() for a program of one job: MPI, signals, --help, messages and the exit status.
int job_main(Job& job, int argc, char** argv);

}  // namespace graphbsp
