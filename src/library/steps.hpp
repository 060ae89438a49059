// The steps from a checked request to its result, which the command line and KeptGraph share. All
// are collective.
#pragma once

#include <optional>

#include "graphbsp/core/session.hpp"
#include "graphbsp/run/load_graph.hpp"
#include "src/library/request.hpp"
#include "src/run/reporter.hpp"

namespace graphbsp {

/// Settles --threads and --memory, and makes a session's settings from them.
SessionSettings settle_resources(Request& request, Communicator& comm, Reporter& reporter);

/// Not collective.
void check_team_size(const Request& request, int ranks);
/// Before any work is spent: finds what cannot be written, and what a checkpoint must agree with.
void prepare_output(Job& job, Request& request, Communicator& comm, Reporter& reporter);

Plan plan_for(const GraphSizes& graph, const Job& job, const Request& request, Communicator& comm);
/// Refuses a result of `bytes` for which there is no room on the disk. On rank 0 alone.
void require_disk(const Request& request, std::uint64_t bytes);

/// Loads the graph as the job's plan has it, and tells how it was read. Leaves its sizes in
/// `sizes`.
LoadedGraph load_for(const Job& job, const Request& request, Communicator& comm, Reporter& reporter,
                     std::optional<GraphSizes>& sizes);

/// Runs the job and finishes its result.
void run_on(const LoadedGraph& loaded, Job& job, Request& request);

}  // namespace graphbsp
