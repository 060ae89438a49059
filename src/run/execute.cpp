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

namespace graphbsp {
namespace {

namespace fs = std::filesystem;

/// Sets the process's threads, memory limit and scratch folder, and puts them back for a caller.
class Resources {
 public:
  Resources(CommandLine& line, Communicator& comm, Console& console) {
    const double cores = own_cores(comm);
    line.threads = line.threads.value_or(default_threads(cores));
    if (const std::uint64_t crowded = comm.sum(*line.threads > cores ? 1 : 0);
        crowded > 0 && !line.dry_run && line.settings.verbosity != Verbosity::kQuiet) {
      console.warn(fmt::format(
          "{} of {} ranks have fewer cores than threads, and share cores, which is slow: {}",
          crowded, comm.size(),
          *line.threads > 1 ? "lower --threads, or bind with mpirun --map-by slot:PE=THREADS"
                            : "start fewer ranks on each node"));
    }
    const std::uint64_t share = own_memory(comm);
    line.memory = line.memory.value_or(share);
    set_thread_count(*line.threads);
    memory::set_limit(*line.memory, mpi_buffer_bytes(comm.node_ranks().size()));
    if (!line.scratch.empty()) set_scratch_folder(line.scratch);
  }
  ~Resources() {
    set_thread_count(threads_);
    memory::set_limit(limit_);
    set_scratch_folder(scratch_);
  }
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

 private:
  int threads_ = thread_count();
  std::size_t limit_ = memory::limit();
  fs::path scratch_ = scratch_folder();
};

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

void require_disk(const CommandLine& line, const Footprint& footprint) {
  const RunSettings& settings = line.settings;
  constexpr std::uint64_t kTightestText = 4;  // "1 " for an id of 8 bytes
  const std::uint64_t bytes = footprint.output_bytes / settings.part.count /
                              (settings.output.format == ResultFormat::kHdf5 ? 1 : kTightestText);
  if (!settings.checkpoint_folder.empty() && line.shape() != ResultShape::kPerVertex) {
    const fs::path rows = saved_rows_path(settings);
    if (fs::exists(rows)) return;  // a resumed run has its space already
    require_space(rows, bytes);
  }
  require_space(settings.output.path, bytes);
}

void print_plan(const Job& job, const CommandLine& line, Communicator& comm) {
  const int ranks = line.planned_ranks.value_or(comm.size());
  std::optional<GraphShare> share = prepared_share(line.graph, ranks);
  const bool prepared = share.has_value();
  struct Measured {};
  try {
    if (!prepared) {
      load_graph(comm, line.graph, [&](const GraphShare& measured) -> Residence {
        share = rescaled(measured, ranks);
        throw Measured{};  // on every rank at once, before the edges are sorted
      });
    }
  } catch (const Measured&) {
  }
  Footprint footprint = job.footprint(*share);
  footprint.output_bytes /= line.settings.part.count;
  if (!comm.is_root()) return;
  print(describe(make_plan(*share, footprint, line.edges, prepared), *share, footprint));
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
  console.say(fmt::format("{}: {} x {}, at most {} a rank, edges {}", line.settings.job,
                          counted(loaded.graph.comm().size(), "rank"),
                          counted(thread_count(), "thread"), format_bytes(memory::limit()),
                          resident ? "in memory" : "on disk"));
}

LoadedGraph load(const Job& job, const CommandLine& line, Communicator& comm, Console& console) {
  const bool prepared = prepared_share(line.graph, comm.size()).has_value();
  const auto choose_residence = [&](const GraphShare& share) {
    const Footprint footprint = job.footprint(share);
    const Plan plan = make_plan(share, footprint, line.edges, prepared);
    require_memory(plan);
    if (comm.is_root()) require_disk(line, footprint);
    return plan.residence;
  };
  const Progress progress(
      [&](std::string_view stage, double fraction) { console.show_stage(stage, fraction); });
  return load_graph(comm, line.graph, choose_residence, progress);
}

}  // namespace

void execute(Job& job, const std::string& command, const Arguments& arguments, Communicator& comm) {
  reset_phase_times();
  std::optional<PhaseScope> loading(std::in_place, Phase::kLoad);
  CommandLine line(job);
  line.parse(arguments);
  RunSettings& settings = line.settings;
  Console console(comm, settings.verbosity);
  const Resources resources(line, comm, console);
  if (line.dry_run) return print_plan(job, line, comm);
  check_places(line, comm);
  if (!settings.checkpoint_folder.empty() || settings.part.count > 1) {
    settings.identity = identifying_options(line, comm);
  }

  const LoadedGraph loaded = load(job, line, comm, console);
  summarize(loaded, line, console);
  const bool resident = loaded.graph.out_edges().residence() == Residence::kMemory;
  line.edges = resident ? EdgePlace::kMemory : EdgePlace::kDisk;
  line.graph = loaded.input.effective;
  settings.input = loaded.input;
  settings.attributes = attributes_of(line.options, as_typed(command, arguments));
  settings.attributes["weighted"] = std::int64_t{loaded.graph.facts().weighted()};
  Run run(loaded.graph, settings);
  comm.barrier();
  loading.reset();

  job.run(run);
  run.finish();
}

}  // namespace graphbsp
