#include "graphbsp/library/kept_graph.hpp"

#include <algorithm>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/error.hpp"
#include "graphbsp/core/sort.hpp"
#include "graphbsp/jobs/registry.hpp"
#include "src/io/result/result_sink.hpp"
#include "src/library/graph_forms.hpp"
#include "src/library/settings.hpp"
#include "src/library/steps.hpp"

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

}  // namespace

class KeptGraph::Parts {
 public:
  // A team is a range of ranks, and is to stay within a node.
  explicit Parts(MPI_Comm ranks) : by_node(Communicator(ranks).by_node()), comm(*by_node) {}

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
    forms.emplace(std::move(loaded), std::move(sizes.value()));
    dictionary = gather_names(forms->as_read().graph);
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
    forms->run(job, request, uses_weights);
  }

  /// Drops the layouts after an error. A rank that failed may lack one that the others have, and if
  /// it ran out of memory, dropping them makes room.
  void recover_from(const Error& error) {
    if (comm.size() > 1 || error.status() == ExitStatus::kFailed) forms->drop_derived();
  }

  Session session_with(Tables tables) const {
    SessionSettings settings = resources;
    settings.stop_flag = Session::current().settings().stop_flag;
    settings.tables = std::move(tables);
    return Session(std::move(settings));
  }

  std::unique_ptr<Communicator> by_node;
  Communicator& comm;
  SessionSettings resources;
  std::atomic<bool> busy = false;
  bool weighted = false;
  std::optional<GraphForms> forms;
  std::shared_ptr<const Dictionary> dictionary;

 private:
  /// Has the job check its options as if the graph's stood beside them. Returns whether it uses
  /// weights.
  bool check(Request& request) const {
    const InputReport& input = forms->as_read().input;
    GraphOptions& graph = request.graph = input.effective;
    graph.weights = weighted ? WeightUse::kRequired : WeightUse::kIgnored;
    request.check();
    check_team_size(request, comm.size());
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

  Verbosity verbosity_ = Verbosity::kNormal;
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
    facts = (parts_->weighted ? parts_->forms->as_read() : parts_->forms->without_weights())
                .graph.facts();
  });
  return facts;
}

const InputReport& KeptGraph::input() const { return parts_->forms->as_read().input; }

std::shared_ptr<const Dictionary> KeptGraph::dictionary() const { return parts_->dictionary; }

Buffer<VertexId> KeptGraph::ids() {
  const Graph& graph = parts_->forms->as_read().graph;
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
