#include "graphbsp/library/kept_graph.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/jobs/registry.hpp"
#include "src/io/repeats.hpp"
#include "src/io/result/result_sink.hpp"
#include "src/library/settings.hpp"
#include "src/library/steps.hpp"
#include "src/run/many_jobs.hpp"

namespace graphbsp {
namespace {

std::shared_ptr<const Dictionary> gather_names(const Graph& graph) {
  const Names* const names = graph.names();
  if (names == nullptr) return nullptr;
  Session unlimited;  // the dictionary is part of the results
  const Session::Scope scope(unlimited);
  return std::make_shared<const Dictionary>(
      Dictionary{NameList(all_gather(graph.comm(), names->run().text()).records),
                 names->bipartite() ? std::optional(names->first_of_side_1()) : std::nullopt});
}

/// The sizes of a graph that is loaded already.
GraphSizes as_loaded(GraphSizes sizes, const GraphFacts& facts) {
  sizes.graph = facts;
  sizes.in_teams_of = nullptr;
  for (RankNeeds& rank : sizes.fullest) {
    rank.share.graph = facts;
    rank.counting.clear();
    rank.building.clear();
  }
  return sizes;
}

/// Calls that differ only in the vertices that they list need the same layouts.
std::string kind_of(const Request& request) {
  std::string kind = request.settings.job;
  for (std::size_t row = 0; row < request.job_options; ++row) {
    const Option& option = request.options.rows()[row];
    if (!option.given || option.placeholder == "ID") continue;
    kind += option.name + request.options.text(option.name);
  }
  return kind;
}

}  // namespace

class KeptGraph::Parts {
 public:
  explicit Parts(MPI_Comm ranks) : comm(ranks) {}

  void load(const Settings& settings, Listener* listener) {
    require_same_on_all(comm, "", settings);
    LaterJobs job;
    Request request(job);
    MemoryResult none;
    request.settings.output.memory = &none;
    const Tables tables = assign(request, settings, Option::Scope::kGraph);
    request.check();
    verbosity_ = request.settings.verbosity;
    weighted = request.graph.weights == WeightUse::kRequired;
    Reporter reporter(comm, listener, verbosity_);
    const std::optional<std::uint64_t> asked_memory = request.memory;
    resources = settle_resources(request, comm, reporter);
    if (asked_memory) resources.budget = std::make_shared<memory::Budget>(*asked_memory);

    Session session = session_with(tables);
    const Session::Scope scope(session);
    std::optional<GraphSizes> sizes;
    LoadedGraph loaded = load_for(job, request, comm, reporter, sizes);
    if (!weighted && loaded.graph.facts().weighted()) {
      // Not last, which is where a prepared graph has its line on repeats.
      std::vector<std::string>& summary = loaded.input.summary;
      reporter.say(*summary.emplace(
          summary.end() - 1,
          "without --weighted, only sssp uses the weights and counts repeated edges"));
    }
    const GraphSizes own_sizes = as_loaded(std::move(sizes.value()), loaded.graph.facts());
    as_read.emplace(Form{std::move(loaded), own_sizes, memory::in_use()});
    dictionary = gather_names(as_read->loaded.graph);
  }

  void run(Job& job, const Settings& settings, RunSettings run_settings) {
    require_same_on_all(comm, job.info().name, settings);
    Request request(job);
    request.settings.output.memory = run_settings.output.memory;
    request.settings.listener = run_settings.listener;
    request.settings.attributes = std::move(run_settings.attributes);
    request.settings.attributes.emplace("command", request.settings.job);
    Session session = session_with(assign(request, settings, Option::Scope::kJob));
    const Session::Scope scope(session);
    const bool uses_weights = check(request);
    Reporter reporter(comm, request.settings.listener, request.settings.verbosity);
    prepare_output(job, request, comm, reporter);
    const Form& form = uses_weights ? *as_read : without_weights();
    make_room(form, job, request);
    ManyJobs::expect_on(form.loaded.graph);
    run_on(form.loaded, job, request);
  }

  /// Drops the layouts after an error. A rank that failed may lack one that the others have, and if
  /// it ran out of memory, dropping them makes room.
  void recover_from(const Error& error) {
    if (comm.size() > 1 || error.status() == ExitStatus::kFailed) drop_layouts();
  }

  /// A graph as one kind of job wants it: with the weights that the input has, or without.
  struct Form {
    LoadedGraph loaded;
    GraphSizes sizes;
    std::uint64_t bytes;  // that this rank holds for it, layouts aside
  };

  const Form& without_weights() {
    const LoadedGraph& read = as_read->loaded;
    if (!read.graph.facts().weighted()) return *as_read;
    if (!unweighted_) {
      const PhaseScope preparing(Phase::kPrepare);
      const std::uint64_t before = memory::in_use();
      Graph graph = drop_weights(read.graph, read.input.effective.keep_duplicates);
      comm.barrier();  // all ranks get the form, or none
      const GraphSizes sizes = as_loaded(as_read->sizes, graph.facts());
      unweighted_.emplace(Form{{std::move(graph), read.input}, sizes, memory::in_use() - before});
    }
    return *unweighted_;
  }

  Session session_with(Tables tables) const {
    SessionSettings settings = resources;
    settings.stop_flag = Session::current().settings().stop_flag;
    settings.tables = std::move(tables);
    return Session(std::move(settings));
  }

  Communicator comm;
  SessionSettings resources;
  std::atomic<bool> busy = false;
  bool weighted = false;
  std::optional<Form> as_read;
  std::shared_ptr<const Dictionary> dictionary;

 private:
  /// Has the job check its options as if the graph's stood beside them. Returns whether it uses
  /// weights.
  bool check(Request& request) const {
    const InputReport& input = as_read->loaded.input;
    GraphOptions& graph = request.graph = input.effective;
    graph.weights = weighted ? WeightUse::kRequired : WeightUse::kIgnored;
    request.check();
    if (request.settings.verbosity == Verbosity::kNormal) request.settings.verbosity = verbosity_;
    if (weighted && request.options.would_refuse("--weighted")) return false;

    if (graph.keep_duplicates != input.effective.keep_duplicates) {
      throw bad_input("with these options {} needs a graph with --keep-duplicates",
                      request.settings.job);
    }
    if (graph.weights >= WeightUse::kIfPresent && !input.weights_left_out.empty()) {
      throw bad_input("{} uses weights, but they were left out, as {}", request.settings.job,
                      input.weights_left_out);
    }
    return graph.weights != WeightUse::kIgnored;
  }

  /// Plans the job beside all that earlier ones have left, and frees their layouts if need be.
  void make_room(const Form& form, const Job& job, const Request& request) {
    const bool resident = form.loaded.graph.out_edges().residence() == Residence::kMemory;
    const RunSettings& settings = request.settings;
    const Plan plan = make_plan(form.sizes, job,
                                {resident ? EdgePlace::kMemory : EdgePlace::kDisk,
                                 settings.output.format, settings.part.count});
    memory::Budget& budget = *resources.budget;
    const auto held_beside = [&] {
      return budget.in_use() - std::min(budget.in_use(), form.bytes);
    };
    // The plan includes the job's own layouts. So what other jobs hold is measured only when the
    // kind of call changes, or a repeated call would count its layouts twice.
    if (const std::string kind = kind_of(request); std::exchange(last_kind_, kind) != kind) {
      if (comm.any(plan.job_bytes + held_beside() > budget.array_bytes())) drop_layouts();
      held_for_others_ = held_beside();
    }
    const std::uint64_t needed = plan.job_bytes + held_for_others_;
    if (needed > budget.array_bytes()) {
      throw failure("{}{}", budget.shortage(needed).what(),
                    resident ? ", or give the graph --edges disk" : "");
    }
    budget.promise(needed);
    if (comm.is_root()) require_disk(request, plan.output.least);
  }

  void drop_layouts() {
    as_read->loaded.graph.layouts().clear();
    if (unweighted_) unweighted_->loaded.graph.layouts().clear();
    last_kind_.clear();
  }

  Verbosity verbosity_ = Verbosity::kNormal;
  std::optional<Form> unweighted_;  // made when a job first asks for it
  std::string last_kind_;
  std::uint64_t held_for_others_ = 0;
};

KeptGraph::KeptGraph(const Settings& settings, MPI_Comm ranks, Listener* listener)
    : parts_(std::make_unique<Parts>(ranks)) {
  parts_->comm.together([&] { parts_->load(settings, listener); });
}

KeptGraph::~KeptGraph() = default;

MemoryResult KeptGraph::run(Job& job, const Settings& settings, Listener* listener,
                            const Attributes& attributes) {
  // As from a signal handler that Python calls in the middle of a job.
  if (parts_->busy.exchange(true)) throw failure("a graph runs one job at a time");
  const auto end_call = [](std::atomic<bool>* busy) { *busy = false; };
  const std::unique_ptr<std::atomic<bool>, decltype(end_call)> call(&parts_->busy, end_call);
  MemoryResult result;
  const Destination to_memory{.format = ResultFormat::kHdf5, .memory = &result};
  try {
    parts_->comm.together([&] {
      parts_->run(job, settings,
                  {.output = to_memory, .listener = listener, .attributes = attributes});
    });
  } catch (const Error& error) {
    parts_->recover_from(error);
    throw;
  }
  result.dictionary = parts_->dictionary;
  return result;
}

MemoryResult KeptGraph::run(std::string_view job, const Settings& settings, Listener* listener) {
  return run(*make_job(job), settings, listener);
}

GraphFacts KeptGraph::facts() {
  Session session = parts_->session_with({});
  const Session::Scope scope(session);
  GraphFacts facts;
  parts_->comm.together([&] {
    facts = (parts_->weighted ? *parts_->as_read : parts_->without_weights()).loaded.graph.facts();
  });
  return facts;
}

const InputReport& KeptGraph::input() const { return parts_->as_read->loaded.input; }

std::shared_ptr<const Dictionary> KeptGraph::dictionary() const { return parts_->dictionary; }

Buffer<VertexId> KeptGraph::ids() {
  const Graph& graph = parts_->as_read->loaded.graph;
  Buffer<VertexId> all;
  parts_->comm.together([&] {
    if (raw(largest_id(graph)) + std::uint64_t{1} == graph.facts().vertices) return;
    Buffer<VertexId> own(graph.local_count());
    for (std::size_t slot = 0; slot < own.size(); ++slot) own[slot] = graph.ids()[slot];
    all = all_gather<VertexId>(parts_->comm, own).records;
  });
  sort_keys({reinterpret_cast<std::uint64_t*>(all.data()), all.size()});
  return all;
}

}  // namespace graphbsp
