// A program's settings, entered into a request.
#pragma once

#include "graphbsp/core/session.hpp"
#include "graphbsp/library/kept_graph.hpp"
#include "src/library/request.hpp"

namespace graphbsp {

using Tables = decltype(SessionSettings::tables);

/// Stands for the jobs to come while a graph is loaded.
class LaterJobs final : public Job {
 public:
  JobInfo info() const override { return {"graph", ""}; }
  void check(Options& options, GraphOptions& graph) override;
  void run(Run& /*run*/) override {}
};

/// Refuses options outside `scope`. Returns the tables, under the names that their options now have
/// for a value: "<sources>" for that of --sources.
Tables assign(Request& request, const Settings& settings, Option::Scope scope);

/// Collective. Only rank 0's lists are read, and each rank reads its share of the edges, so ranks
/// that were given different ones would get an answer to another question.
void require_same_on_all(Communicator& comm, const std::string& job, const Settings& settings);

/// As `columns_to_read`, for the set, the member and perhaps the weight.
std::vector<std::size_t> columns_of_seed_sets(const MemoryTable& table);

}  // namespace graphbsp
