// A graph that is loaded once and serves many jobs. Each job is then a function from the graph and
// its options to a result, in memory or in a file:
//
//   KeptGraph graph({{"--graph", "follows.txt"}, {"--undirected"}});
//   const MemoryResult result = graph.run("ppr", {{"--source", 7}, {"--top", 10}});
//   const std::span<const float> scores = result["score"].values<float>();
//
// Options, defaults, errors and results are those of the command line. Python's Graph is this
// class.
#pragma once

#include <fmt/format.h>
#include <mpi.h>

#include <memory>
#include <string>
#include <vector>

#include "graphbsp/io/input_report.hpp"
#include "graphbsp/io/memory_result.hpp"
#include "graphbsp/io/memory_table.hpp"
#include "graphbsp/run/job.hpp"

namespace graphbsp {

/// An option, by its first spelling, and what is given for it.
struct Setting {
  /// A flag.
  Setting(std::string name) : name(std::move(name)), values{"true"} {}
  template <class Value>
    requires std::is_arithmetic_v<Value> || std::convertible_to<Value, std::string_view>
  Setting(std::string name, const Value& value)
      : name(std::move(name)), values{fmt::to_string(value)} {}
  Setting(std::string name, std::vector<std::string> values)
      : name(std::move(name)), values(std::move(values)) {}
  /// In place of a file.
  Setting(std::string name, MemoryTable table)
      : name(std::move(name)), table(std::make_shared<const MemoryTable>(std::move(table))) {}

  std::string name;
  std::vector<std::string> values;
  std::shared_ptr<const MemoryTable> table;
};
using Settings = std::vector<Setting>;

/// One call at a time. Several graphs may be at work at once, each on a thread of its own.
/// With `ranks`, every call but the const ones is collective, and all ranks give the same settings.
/// Jobs see those ranks numbered node by node.
class KeptGraph {
 public:
  /// Takes the options under "The graph" in a job's help, and --threads, --memory, --scratch and
  /// --edges. --memory bounds the graph and its jobs, not the rest of the process or the results.
  /// Without `ranks`, MPI need not have been started.
  explicit KeptGraph(const Settings& settings, MPI_Comm ranks = MPI_COMM_NULL,
                     Listener* listener = nullptr);
  ~KeptGraph();
  KeptGraph(const KeptGraph&) = delete;
  KeptGraph& operator=(const KeptGraph&) = delete;

  /// `job` must be a new one. With --output the result goes there, and the one that is returned is
  /// empty. A job that fails leaves the graph as it was. `attributes` are added to the result's.
  MemoryResult run(Job& job, const Settings& settings, Listener* listener = nullptr,
                   const Attributes& attributes = {});
  /// One of graphbsp's own jobs.
  MemoryResult run(std::string_view job, const Settings& settings = {},
                   Listener* listener = nullptr);

  /// As the jobs that use no weights see it, unless --weighted was given.
  GraphFacts facts();
  const InputReport& input() const;
  /// Null where the ids are the user's numbers.
  std::shared_ptr<const Dictionary> dictionary() const;
  /// Of all vertices, in rising order; empty where they are 0 to V-1.
  Buffer<VertexId> ids();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

/// Which columns of `table` a graph with these settings reads, from 0: the two ends, and the weight
/// if there is one. The first thousand rows suffice.
std::vector<std::size_t> columns_to_read(const MemoryTable& table, const Settings& settings);

}  // namespace graphbsp
