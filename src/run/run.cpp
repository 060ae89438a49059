#include "graphbsp/run/run.hpp"

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/session.hpp"
#include "src/run/recovery.hpp"
#include "src/run/reporter.hpp"
#include "src/run/row_task.hpp"
#include "src/run/statistics.hpp"

namespace graphbsp {
namespace {

std::int64_t as_attribute(std::uint64_t count) { return static_cast<std::int64_t>(count); }

std::string describe_superstep(std::uint64_t number, std::uint64_t active, const TimeSpent& spent) {
  return fmt::format(
      "superstep {}: {}compute {:.3f} ms, exchange {:.3f} ms, wait {:.3f} ms, {} sent", number,
      active > 0 ? format_count(active) + " active, " : "", 1e3 * spent.compute,
      1e3 * spent.exchange, 1e3 * spent.wait,
      format_bytes(static_cast<std::uint64_t>(spent.bytes_sent)));
}

}  // namespace

struct Run::Parts {
  Parts(const Graph& graph, RunSettings& settings)
      : graph(graph),
        all(graph.comm().all_teams()),
        settings(settings),
        reporter(all, settings.listener, settings.verbosity),
        recovery(graph, settings, reporter) {
    if (!settings.output.path.empty() || settings.output.memory != nullptr)
      result.emplace(graph, settings.output);
  }

  ResultSink& claim_result() {
    if (!result) throw failure("the job writes a result, and this run has no output");
    if (std::exchange(written, true)) throw failure("the job writes more than one result");
    return *result;
  }

  template <class Table, class... Shape>
  Table& begin_rows(std::uint64_t all_rows, Shape... shape) {
    const PhaseScope writing(Phase::kWrite);
    const auto [index, count] = settings.part;
    auto table = std::make_unique<Table>(claim_result(), share_begin(all_rows, index - 1, count),
                                         share_begin(all_rows, index, count), shape...);
    Table& writer = *table;
    rows = std::move(table);
    supersteps = recovery.begin_rows(writer, *result).value_or(supersteps);
    reporter.start_pace(rows_done());
    if (count > 1) mark_as_part();
    return writer;
  }

  /// What `merge` checks.
  void mark_as_part() {
    std::vector<std::string> entries;
    for (const auto& [key, value] : identity_of(graph, settings)) {
      entries.push_back(fmt::format("{}={}", key, value));
    }
    settings.attributes["part_identity"] = entries;
    settings.attributes["part_index"] = as_attribute(settings.part.index);
    settings.attributes["part_count"] = as_attribute(settings.part.count);
  }

  double rows_done() const {
    if (!rows || rows->end_row() == rows->begin_row()) return -1;
    return static_cast<double>(rows->next_row() - rows->begin_row()) /
           static_cast<double>(rows->end_row() - rows->begin_row());
  }

  Attributes final_attributes() {
    Attributes attributes = statistics.attributes(graph);
    attributes.insert({{"job", settings.job},
                       {"vertices", as_attribute(graph.facts().vertices)},
                       {"largest_id", raw(largest_id(graph))},
                       {"edges", as_attribute(graph.facts().edges)},
                       {"ranks", as_attribute(all.size())},
                       {"threads", as_attribute(thread_count())},
                       {"supersteps", as_attribute(supersteps)},
                       {"resumed", as_attribute(recovery.resumed())},
                       {"seconds_load", seconds_in(Phase::kLoad)},
                       {"seconds_prepare", seconds_in(Phase::kPrepare)},
                       {"seconds_compute", seconds_in(Phase::kCompute)},
                       {"seconds_write", seconds_in(Phase::kWrite)}});
    attributes.insert(settings.attributes.begin(), settings.attributes.end());
    return attributes;
  }

  /// Collective.
  std::string describe_end() {
    const auto time = [](Phase phase) { return format_seconds(seconds_in(phase)); };
    return fmt::format(
        "wrote {} after {}: load {}, prepare {}, compute {}, write {}; peak memory {} MiB in all",
        settings.output.path.string(), counted(supersteps, "superstep"), time(Phase::kLoad),
        time(Phase::kPrepare), time(Phase::kCompute), time(Phase::kWrite),
        format_count(all.sum(memory::peak_resident()) / kMiB));
  }

  bool several_teams() const { return all.teams().size() > 1; }

  /// Teams are at different supersteps, so they save only between windows. One that is asked to
  /// stop gives its window up, and tells the others through an error: see Run::carry_out.
  void between_supersteps(const State* state) {
    if (!several_teams()) return recovery.serve_requests(state, supersteps);
    if (graph.comm().take(Flag::kStop)) throw Error(ExitStatus::kStopped, "stopped on request");
  }

  const Graph& graph;
  Communicator& all;
  RunSettings& settings;
  Reporter reporter;
  Recovery recovery;
  Statistics statistics;
  std::optional<ResultSink> result;
  std::unique_ptr<RowTable> rows;
  bool written = false;
  bool in_loop = false;
  std::uint64_t supersteps = 0;
};

Run::Run(const Graph& graph, RunSettings settings) : graph_(graph), settings_(std::move(settings)) {
  const PhaseScope loading(Phase::kLoad);
  parts_ = std::make_unique<Parts>(graph, settings_);
}

Run::~Run() = default;

std::uint64_t Run::supersteps() const { return parts_->supersteps; }
void Run::note(const std::string& line) { parts_->reporter.say(line); }
void Run::set_attribute(const std::string& name, Attribute value) {
  settings_.attributes[name] = std::move(value);
}

void Run::loop(State& state, const std::function<bool()>& superstep) {
  run_loop(&state, superstep);
}
void Run::loop(const std::function<bool()>& superstep) { run_loop(nullptr, superstep); }

void Run::run_loop(State* state, const std::function<bool()>& superstep) {
  Parts& parts = *parts_;
  if (std::exchange(parts.in_loop, true)) throw failure("superstep loops do not nest");
  const std::optional<std::uint64_t> restored = parts.recovery.enter_loop(state);
  parts.supersteps = restored.value_or(parts.supersteps);
  bool pace_unknown = restored.has_value();

  const Traffic& traffic = comm().traffic();
  for (bool more = true; more;) {
    Interruptible::check();
    const double start = now();
    const Traffic before = traffic;
    parts.recovery.raise_requests(comm(), start);
    more = superstep();
    if (traffic.exchanges == before.exchanges) comm().barrier();  // carries requests and errors
    const double end = now();
    const TimeSpent spent = spent_between(end - start, before, traffic);
    parts.statistics.add(spent);
    ++parts.supersteps;

    if (std::exchange(pace_unknown, false)) parts.reporter.start_pace(fraction_done_);
    if (parts.reporter.verbose()) {
      note(describe_superstep(parts.supersteps, std::exchange(active_, 0), spent));
    }
    if (parts.reporter.progress_due(end)) {
      parts.reporter.show_progress(fraction_done_ >= 0 ? fraction_done_ : parts.rows_done(),
                                   parts.supersteps);
    }
    const bool rows_left = parts.rows && parts.rows->next_row() < parts.rows->end_row();
    if (more || rows_left) parts.between_supersteps(state);
  }
  parts.in_loop = false;
}

void Run::compute_rows(const RowWriter& writer, RowTask& task) {
  Parts& parts = *parts_;
  Communicator& all = parts.all;
  const std::uint64_t origin = parts.rows ? parts.rows->begin_row() : writer.next_row();
  // A run that is stopped loses the window under way, and a team hears of another's failure only at
  // the end of its own.
  const double most_seconds = settings_.checkpoint_folder.empty() ? 30 : 2;
  const Traffic before = all.traffic();
  while (writer.next_row() < writer.end_row()) {
    parts.recovery.raise_requests(all, now());
    const std::uint64_t most = all.min(task.window_rows());
    parts.recovery.serve_requests(nullptr, parts.supersteps);

    const RowWindow window = deal_rows(all.teams(), all.rank(), task.dealing(), writer.next_row(),
                                       writer.end_row(), most);
    const auto progress = [&](double share) {
      set_progress(window.first - origin + share * window.count, writer.end_row() - origin);
    };
    progress(0);
    const double start = seconds_in(Phase::kCompute);
    if (parts.rows) parts.rows->expect(&window);
    task.compute(window, progress);
    if (parts.rows) parts.rows->expect(nullptr);
    task.review(seconds_in(Phase::kCompute) - start, most_seconds);
  }
  if (parts.several_teams()) parts.statistics.add_meetings(spent_between(0, before, all.traffic()));
}

void Run::carry_out(const std::function<void()>& job) {
  Parts& parts = *parts_;
  if (!parts.several_teams()) return job();
  try {
    parts.all.together(job);
  } catch (const Error& error) {
    // All ranks have left `together` at the same exchange, so they can go on.
    if (error.status() == ExitStatus::kStopped) parts.recovery.stop(nullptr, parts.supersteps);
    throw;
  }
}

void Run::write(const std::vector<Column>& columns) {
  comm().barrier();  // waiting for the last rank is part of computing
  const PhaseScope writing(Phase::kWrite);
  Session::current().budget().promise(0);  // the job has made all that it needs
  write_vertex_table(parts_->claim_result(), columns);
  std::vector<std::string> all;
  std::vector<std::string> of_ids{"vertex"};
  for (const Column& column : columns) {
    all.push_back(column.name);
    if (column.holds_ids()) of_ids.push_back(column.name);
  }
  set_attribute("value_datasets", all);
  set_attribute("id_datasets", of_ids);
}

RankingWriter& Run::write_rankings(std::uint64_t rows, std::uint64_t top, const NameList* set_names,
                                   bool with_precision) {
  return parts_->begin_rows<RankingTable>(rows, top, set_names, with_precision);
}

WalkWriter& Run::write_walks(std::uint64_t rows, std::uint64_t length) {
  return parts_->begin_rows<WalkTable>(rows, length);
}

void Run::write_file(const std::function<void(const std::filesystem::path&)>& write) {
  const PhaseScope writing(Phase::kWrite);
  write(parts_->claim_result().file().working_path());
}

void Run::finish() {
  Parts& parts = *parts_;
  const PhaseScope writing(Phase::kWrite);
  if (parts.result) {
    if (!parts.written) throw failure("the job wrote no result");
    if (parts.rows && parts.rows->next_row() != parts.rows->end_row()) {
      throw failure("the job ended before its last row");
    }
    parts.result->commit([&] { return parts.final_attributes(); });
    if (settings_.output.memory == nullptr) note(parts.describe_end());
  }
  parts.recovery.finish();
}

}  // namespace graphbsp
