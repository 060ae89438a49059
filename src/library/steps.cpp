#include "src/library/steps.hpp"

#include <fmt/format.h>

#include "graphbsp/core/error.hpp"
#include "graphbsp/io/memory_table.hpp"
#include "src/checkpoint/checkpoints.hpp"
#include "src/checkpoint/fingerprint.hpp"
#include "src/io/bytes/byte_stream.hpp"
#include "src/io/read/list_files.hpp"
#include "src/io/result/output_file.hpp"
#include "src/io/result/output_place.hpp"
#include "src/library/machine.hpp"
#include "src/run/recovery.hpp"
#include "src/run/teams.hpp"

namespace graphbsp {
namespace {

namespace fs = std::filesystem;

void check_places(const Request& request, Communicator& comm) {
  const RunSettings& settings = request.settings;
  if (comm.is_root()) protect_inputs(settings.output.path, request.inputs());
  const bool stream = OutputFile::check(comm, settings.output);
  if (!settings.checkpoint_folder.empty()) {
    if (stream) throw bad_input("--checkpoint needs an --output that is a regular file");
    if (comm.is_root())
      protect_inputs_from_checkpoints(settings.checkpoint_folder, request.inputs());
    if (comm.is_root()) check_checkpoint_folder(settings.checkpoint_folder);
  }
}

void check_scratch(const Request& request) {
  if (request.scratch.empty()) return;
  try {
    File::scratch();
  } catch (const Error& error) {
    throw bad_input("{}", error.what());
  }
}

/// The job's own options, with a hash of each file's contents in place of its name. The graph's
/// options are left out, as the graph has a fingerprint of its own.
Attributes identifying_options(const Request& request, Communicator& comm) {
  Attributes identity;
  for (std::size_t row = 0; row < request.job_options; ++row) {
    const Option& option = request.options.rows()[row];
    const std::optional<Attribute> value = option.get();
    if (!option.shapes_result || !value) continue;
    std::string text = to_text(*value);
    if (option.input != Option::Input::kNone && comm.is_root()) {
      if (is_read_once(text)) {
        throw bad_input("{} must be a regular file to go with --checkpoint or --part", option.name);
      }
      if (const MemoryTable* table = find_table(text)) {
        text = std::to_string(table->digest());
      } else if (fs::exists(text)) {
        const std::vector<std::string> files = files_of(std::exchange(text, ""));
        for (const std::string& file : files) text += fingerprint(fs::path(file));
      }
    }
    identity[option.name] = comm.broadcast(text);
  }
  return identity;
}

void summarize(const LoadedGraph& loaded, const Request& request, Reporter& reporter) {
  const GraphFacts& facts = loaded.graph.facts();
  for (const std::string& text : loaded.input.summary) reporter.say(text);
  reporter.say(fmt::format(
      "graph: {}, {}{}, {}; read in {}", counted(facts.vertices, "vertex", "vertices"),
      counted(facts.edges, "edge"), facts.undirected ? " (undirected, counting each way)" : "",
      counted(facts.dead_ends, "dead end"), format_seconds(seconds_in(Phase::kLoad))));
  const bool resident = loaded.graph.out_edges().residence() == Residence::kMemory;
  const Communicator& all = loaded.graph.comm().all_teams();
  reporter.say(fmt::format("{}: {} x {}{}, at most {} a rank, edges {}", request.settings.job,
                           counted(all.size(), "rank"), counted(thread_count(), "thread"),
                           all.teams().size() > 1 ? ", in " + describe(all.teams()) : "",
                           format_bytes(memory::limit()), resident ? "in memory" : "on disk"));
}

}  // namespace

SessionSettings settle_resources(Request& request, Communicator& comm, Reporter& reporter) {
  const double cores = own_cores(comm);
  request.threads = request.threads.value_or(default_threads(cores));
  if (const std::uint64_t crowded = comm.sum(*request.threads > cores ? 1 : 0);
      crowded > 0 && !request.dry_run && request.settings.verbosity != Verbosity::kQuiet) {
    reporter.warn(fmt::format(
        "{} of {} ranks have fewer cores than threads, and share cores, which is slow: {}", crowded,
        comm.size(),
        *request.threads > 1 ? "lower --threads, or bind with mpirun --map-by slot:PE=THREADS"
                             : "start fewer ranks on each node"));
  }
  SessionSettings settings{.threads = *request.threads,
                           .stop_flag = Session::current().settings().stop_flag};
  if (!request.scratch.empty()) settings.scratch = request.scratch;
  // The node's limits count files on tmpfs. A --memory that was given bounds the process alone.
  if (comm.any(!request.memory && is_in_memory(settings.scratch))) {
    settings.budget->count_scratch_as_memory();
  }
  request.memory = request.memory.value_or(own_memory(comm, *request.threads));
  settings.budget->limit_process(*request.memory, mpi_buffer_bytes(comm.node_ranks().size()));
  return settings;
}

void check_team_size(const Request& request, int ranks) {
  if (request.team_size <= ranks) return;
  throw bad_input("--team-size is {}, but the run has only {}", *request.team_size,
                  counted(ranks, "rank"));
}

void prepare_output(Job& job, Request& request, Communicator& comm, Reporter& reporter) {
  RunSettings& settings = request.settings;
  if (settings.output.memory == nullptr) check_places(request, comm);
  if (comm.any(comm.is_root() && resumes_first_defaults(settings))) {
    if (const std::string same = job.adopt_first_defaults(request.options); !same.empty()) {
      reporter.warn(fmt::format(
          "graphbsp 0.1.0 began this run, which keeps its rows and finishes as {}", same));
    }
  }
  if (!settings.checkpoint_folder.empty() || settings.part.count > 1) {
    settings.identity = identifying_options(request, comm);
  }
}

Plan plan_for(const GraphSizes& graph, const Job& job, const Request& request, Communicator& comm) {
  const PlanRequest asked{request.edges, request.settings.output.format,
                          request.settings.part.count, request.graph.repeats.has_value()};
  return job.info().least_team > 0 ? plan_in_teams(comm, graph, job, asked, request.team_size)
                                   : make_plan(graph, job, asked);
}

void require_disk(const Request& request, std::uint64_t bytes) {
  const RunSettings& settings = request.settings;
  if (settings.output.memory != nullptr) return;
  if (!settings.checkpoint_folder.empty() && request.shape() != ResultShape::kPerVertex) {
    const fs::path rows = saved_rows_path(settings);
    if (fs::exists(rows)) return;  // a resumed run has its space already
    require_space(rows, bytes);
  }
  require_space(settings.output.path, bytes);
}

LoadedGraph load_for(const Job& job, const Request& request, Communicator& comm, Reporter& reporter,
                     std::optional<GraphSizes>& sizes) {
  check_scratch(request);
  memory::Budget& budget = Session::current().budget();
  Plan plan;
  const auto choose_residence = [&](const GraphSizes& graph) {
    sizes = graph;
    plan = plan_for(graph, job, request, comm);
    if (graph.estimated || plan.least_bytes > budget.array_bytes()) {
      throw budget.shortage(std::max(plan.least_bytes, budget.array_bytes()));
    }
    if (comm.is_root()) require_disk(request, plan.output.least);
    budget.promise(plan.sorting_bytes);
    if (plan.teams) comm.form_teams(*plan.teams);
    return plan.residence;
  };
  const Progress progress(
      [&](std::string_view stage, double fraction) { reporter.show_stage(stage, fraction); });
  LoadedGraph loaded = load_graph(comm, request.graph, choose_residence, progress);
  budget.promise(plan.job_bytes);
  summarize(loaded, request, reporter);
  return loaded;
}

void run_on(const LoadedGraph& loaded, Job& job, Request& request) {
  Communicator& all = loaded.graph.comm().all_teams();
  std::optional<PhaseScope> loading(std::in_place, Phase::kLoad);
  // The attributes tell what took effect, rather than what was asked for.
  const bool resident = loaded.graph.out_edges().residence() == Residence::kMemory;
  request.edges = resident ? EdgePlace::kMemory : EdgePlace::kDisk;
  request.team_size = team_size(all.teams());
  request.graph = loaded.input.effective;
  RunSettings& settings = request.settings;
  settings.input = loaded.input;
  settings.attributes.merge(request.attributes());
  settings.attributes["weighted"] = std::int64_t{loaded.graph.facts().weighted()};
  Run run(loaded.graph, std::move(settings));
  all.barrier();
  loading.reset();

  run.carry_out([&] { job.run(run); });
  run.finish();
}

}  // namespace graphbsp
