// A job from its command line to its result.
#include "graphbsp/core/error.hpp"
#include "src/cli/program/console.hpp"
#include "src/cli/program/dry_run.hpp"
#include "src/cli/program/program.hpp"
#include "src/library/machine.hpp"
#include "src/library/steps.hpp"

namespace graphbsp {
namespace {

void print_plan(const Job& job, const Request& request, Communicator& comm) {
  const GraphSizes graph =
      measure_graph(comm, request.graph, request.planned_ranks.value_or(comm.size()));
  const Plan plan = plan_for(graph, job, request, comm);
  if (comm.is_root()) print(describe(plan, graph, request.settings.output.format, comm.size()));
}

void execute_on(Communicator& comm, Job& job, const std::string& command,
                const Arguments& arguments) {
  Request request(job);
  parse_arguments(request.options, arguments);
  request.check();
  check_team_size(request, request.planned_ranks.value_or(comm.size()));
  Console console;
  request.settings.listener = &console;
  request.settings.attributes["command"] = as_typed(command, arguments);
  Reporter reporter(comm, &console, request.settings.verbosity);
  share_one_heap_under_ulimit();
  Session session(settle_resources(request, comm, reporter));
  const Session::Scope scope(session);
  std::optional<PhaseScope> loading(std::in_place, Phase::kLoad);
  if (request.dry_run) return print_plan(job, request, comm);
  prepare_output(job, request, comm, reporter);
  std::optional<GraphSizes> sizes;
  const LoadedGraph loaded = load_for(job, request, comm, reporter, sizes);
  sizes.reset();
  loading.reset();
  run_on(loaded, job, request);
}

}  // namespace

void execute(Job& job, const std::string& command, const Arguments& arguments, Communicator& comm) {
  if (job.info().least_team == 0) return execute_on(comm, job, command, arguments);
  // A team is a range of ranks, and is to stay within a node however the launcher has placed them.
  const std::unique_ptr<Communicator> all = comm.by_node();
  all->together([&] { execute_on(*all, job, command, arguments); });
}

}  // namespace graphbsp
