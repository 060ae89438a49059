// A job from its command line to its result.
#include <fmt/format.h>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/run/load_graph.hpp"
#include "src/checkpoint/checkpoints.hpp"
#include "src/checkpoint/fingerprint.hpp"
#include "src/io/result/output_file.hpp"
#include "src/io/result/output_place.hpp"
#include "src/run/common_options.hpp"
#include "src/run/console.hpp"
#include "src/run/machine.hpp"
#include "src/run/recovery.hpp"
#include "src/run/session.hpp"
#include "src/run/teams.hpp"

namespace graphbsp {
namespace {

namespace fs = std::filesystem;

/// Settles --threads and --memory, and makes the run's session from them.
SessionSettings settle_resources(CommandLine& line, Communicator& comm, Console& console) {
  const double cores = own_cores(comm);
  line.threads = line.threads.value_or(default_threads(cores));
  if (const std::uint64_t crowded = comm.sum(*line.threads > cores ? 1 : 0);
      crowded > 0 && !line.dry_run && line.settings.verbosity != Verbosity::kQuiet) {
    console.warn(fmt::format(
        "{} of {} ranks have fewer cores than threads, and share cores, which is slow: {}", crowded,
        comm.size(),
        *line.threads > 1 ? "lower --threads, or bind with mpirun --map-by slot:PE=THREADS"
                          : "start fewer ranks on each node"));
  }
  SessionSettings settings{.threads = *line.threads};
  if (!line.scratch.empty()) settings.scratch = line.scratch;
  // The node's limits count files on tmpfs. A --memory that was given bounds the process alone.
  if (comm.any(!line.memory && is_in_memory(settings.scratch))) {
    settings.budget->count_scratch_as_memory();
  }
  line.memory = line.memory.value_or(own_memory(comm, *line.threads));
  settings.budget->limit_process(*line.memory, mpi_buffer_bytes(comm.node_ranks().size()));
  return settings;
}

/// Finds what cannot be written before any work is spent.
void check_places(const CommandLine& line, Communicator& comm) {
  const RunSettings& settings = line.settings;
  if (comm.is_root()) protect_inputs(settings.output.path, line.inputs());
  const bool stream = OutputFile::check(comm, settings.output);
  if (!settings.checkpoint_folder.empty()) {
    if (stream) throw bad_input("--checkpoint needs an --output that is a regular file");
    if (comm.is_root()) protect_inputs_from_checkpoints(settings.checkpoint_folder, line.inputs());
    if (comm.is_root()) check_checkpoint_folder(settings.checkpoint_folder);
  }
  if (line.scratch.empty()) return;
  try {
    File::scratch();
  } catch (const Error& error) {
    throw bad_input("{}", error.what());
  }
}

void require_disk(const CommandLine& line, std::uint64_t bytes) {
  const RunSettings& settings = line.settings;
  if (!settings.checkpoint_folder.empty() && line.shape() != ResultShape::kPerVertex) {
    const fs::path rows = saved_rows_path(settings);
    if (fs::exists(rows)) return;  // a resumed run has its space already
    require_space(rows, bytes);
  }
  require_space(settings.output.path, bytes);
}

Plan plan_for(const GraphSizes& graph, const Job& job, const CommandLine& line,
              Communicator& comm) {
  const PlanRequest request{line.edges, line.settings.output.format, line.settings.part.count};
  return job.info().least_team > 0 ? plan_in_teams(comm, graph, job, request, line.team_size)
                                   : make_plan(graph, job, request);
}

void print_plan(const Job& job, const CommandLine& line, Communicator& comm) {
  const GraphSizes graph =
      measure_graph(comm, line.graph, line.planned_ranks.value_or(comm.size()));
  const Plan plan = plan_for(graph, job, line, comm);
  if (comm.is_root()) print(describe(plan, graph, line.settings.output.format, comm.size()));
}

Attributes attributes_of(const Options& options, const std::string& command) {
  Attributes attributes{{"command", command}};
  for (const Option& option : options.rows()) {
    if (const std::optional<Attribute> value = option.get()) attributes[option.attribute] = *value;
  }
  return attributes;
}

/// The job's own options, with files' contents for their names. The graph speaks for itself.
Attributes identifying_options(const CommandLine& line, Communicator& comm) {
  Attributes identity;
  for (std::size_t row = 0; row < line.job_options; ++row) {
    const Option& option = line.options.rows()[row];
    const std::optional<Attribute> value = option.get();
    if (!option.shapes_result || !value) continue;
    std::string text = to_text(*value);
    if (option.names_input && comm.is_root()) {
      if (text == "-" || is_stream(text)) {
        throw bad_input("{} must be a regular file to go with --checkpoint or --part", option.name);
      }
      if (fs::is_regular_file(text)) text = fingerprint(fs::path(text));
    }
    identity[option.name] = comm.broadcast(text);
  }
  return identity;
}

void summarize(const LoadedGraph& loaded, const CommandLine& line, Console& console) {
  const GraphFacts& facts = loaded.graph.facts();
  for (const std::string& text : loaded.input.summary) console.say(text);
  console.say(fmt::format(
      "graph: {}, {}{}, {}; read in {}", counted(facts.vertices, "vertex", "vertices"),
      counted(facts.edges, "edge"), facts.undirected ? " (undirected, counting each way)" : "",
      counted(facts.dead_ends, "dead end"), format_seconds(seconds_in(Phase::kLoad))));
  const bool resident = loaded.graph.out_edges().residence() == Residence::kMemory;
  const Communicator& all = loaded.graph.comm().all_teams();
  console.say(fmt::format("{}: {} x {}{}, at most {} a rank, edges {}", line.settings.job,
                          counted(all.size(), "rank"), counted(thread_count(), "thread"),
                          all.teams().size() > 1 ? ", in " + describe(all.teams()) : "",
                          format_bytes(memory::limit()), resident ? "in memory" : "on disk"));
}

LoadedGraph load(const Job& job, const CommandLine& line, Communicator& comm, Console& console) {
  memory::Budget& budget = Session::current().budget();
  Plan plan;
  const auto choose_residence = [&](const GraphSizes& graph) {
    plan = plan_for(graph, job, line, comm);
    if (graph.estimated || plan.least_bytes > budget.array_bytes()) {
      throw budget.shortage(std::max(plan.least_bytes, budget.array_bytes()));
    }
    if (comm.is_root()) require_disk(line, plan.output.least);
    budget.promise(plan.sorting_bytes);
    if (plan.teams) comm.form_teams(*plan.teams);
    return plan.residence;
  };
  const Progress progress(
      [&](std::string_view stage, double fraction) { console.show_stage(stage, fraction); });
  LoadedGraph loaded = load_graph(comm, line.graph, choose_residence, progress);
  budget.promise(plan.job_bytes);
  return loaded;
}

void execute_on(Communicator& comm, Job& job, const std::string& command,
                const Arguments& arguments) {
  CommandLine line(job);
  line.parse(arguments);
  if (const int ranks = line.planned_ranks.value_or(comm.size()); line.team_size > ranks) {
    throw bad_input("--team-size is {}, but the run has only {}", *line.team_size,
                    counted(ranks, "rank"));
  }
  RunSettings& settings = line.settings;
  Console console(comm, settings.verbosity);
  Session session(settle_resources(line, comm, console));
  const Session::Scope scope(session);
  std::optional<PhaseScope> loading(std::in_place, Phase::kLoad);
  if (line.dry_run) return print_plan(job, line, comm);
  check_places(line, comm);
  if (comm.any(comm.is_root() && resumes_first_defaults(settings))) {
    if (const std::string same = job.adopt_first_defaults(line.options); !same.empty()) {
      console.warn(fmt::format(
          "graphbsp 0.1.0 began this run, which keeps its rows and finishes as {}", same));
    }
  }
  if (!settings.checkpoint_folder.empty() || settings.part.count > 1) {
    settings.identity = identifying_options(line, comm);
  }

  const LoadedGraph loaded = load(job, line, comm, console);
  summarize(loaded, line, console);
  const bool resident = loaded.graph.out_edges().residence() == Residence::kMemory;
  line.edges = resident ? EdgePlace::kMemory : EdgePlace::kDisk;
  line.team_size = team_size(comm.teams());
  line.graph = loaded.input.effective;
  settings.input = loaded.input;
  settings.attributes = attributes_of(line.options, as_typed(command, arguments));
  settings.attributes["weighted"] = std::int64_t{loaded.graph.facts().weighted()};
  Run run(loaded.graph, settings);
  comm.barrier();
  loading.reset();

  run.carry_out([&] { job.run(run); });
  run.finish();
}

}  // namespace

void execute(Job& job, const std::string& command, const Arguments& arguments, Communicator& comm) {
  if (job.info().least_team == 0) return execute_on(comm, job, command, arguments);
  // A team is a range of ranks, and is to stay within a node however the launcher has placed them.
  const std::unique_ptr<Communicator> all = comm.by_node();
  all->together([&] { execute_on(*all, job, command, arguments); });
}

}  // namespace graphbsp
