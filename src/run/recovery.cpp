#include "src/run/recovery.hpp"

#include <cmath>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/session.hpp"
#include "src/checkpoint/fingerprint.hpp"

namespace graphbsp {
namespace {

State state_of_rows(RowTable::Mark& mark, std::string& layout) {
  State state;
  state.replicated(mark);
  state.values.push_back(
      {[&] { return layout; }, [&](std::string bytes) { layout = std::move(bytes); }});
  return state;
}

std::string prefix_of(Part part) {
  return part.count == 1 ? "graphbsp" : fmt::format("graphbsp-{}-of-{}", part.index, part.count);
}

}  // namespace

std::filesystem::path saved_rows_path(const RunSettings& settings) {
  return Checkpoints::rows_path(settings.checkpoint_folder, prefix_of(settings.part));
}

bool resumes_first_defaults(const RunSettings& settings) {
  return !settings.checkpoint_folder.empty() &&
         Checkpoints::began_with_first_defaults(settings.checkpoint_folder,
                                                prefix_of(settings.part));
}

Identity identity_of(const Graph& graph, const RunSettings& settings) {
  Identity identity{{"job", settings.job},
                    {"graph", fingerprint(graph)},
                    {"--seed", std::to_string(settings.seed)}};
  for (const auto& [key, value] : settings.identity) identity[key] = to_text(value);
  for (const VertexId source : settings.input.sources) {
    identity["sources in the graph file"] += fmt::format("{} ", raw(source));
  }
  return identity;
}

Recovery::Recovery(const Graph& graph, const RunSettings& settings, Reporter& reporter)
    : comm_(graph.comm().all_teams()),
      settings_(settings),
      reporter_(reporter),
      next_save_(HUGE_VAL) {
  if (settings.checkpoint_folder.empty()) return;
  const PhaseScope loading(Phase::kLoad);

  Identity identity = identity_of(graph, settings);
  identity["--output-format"] = kResultFormatNames[raw(settings.output.format)];
  checkpoints_.emplace(graph, settings.checkpoint_folder, prefix_of(settings.part), identity);
  report_damage();
  if (comm_.is_root()) next_save_ = now() + settings.checkpoint_seconds;
}

void Recovery::report_damage() {
  if (std::exchange(damage_reported_, checkpoints_->damaged()) == checkpoints_->damaged()) return;
  reporter_.warn(fmt::format(
      "a checkpoint in {} is damaged; {}", settings_.checkpoint_folder.string(),
      checkpoints_->newest() ? "using the newest whole one" : "starting from the beginning"));
}

std::optional<std::uint64_t> Recovery::enter_loop(const State* state) {
  ++loop_;
  if (!checkpoints_ || state == nullptr || rows_ != nullptr) return std::nullopt;
  if (!checkpoints_->newest() || checkpoints_->newest()->loop != loop_) return std::nullopt;
  const PhaseScope loading(Phase::kLoad);
  checkpoints_->restore(*state);
  resumed_ = checkpoints_->newest()->supersteps;
  reporter_.say("resumed after superstep " + format_count(resumed_));
  return resumed_;
}

std::optional<std::uint64_t> Recovery::begin_rows(RowTable& rows, ResultSink& result) {
  if (checkpoints_) {
    const PhaseScope loading(Phase::kLoad);
    result.file().work_in(saved_rows_path(settings_));
    const std::optional<Manifest>& newest = checkpoints_->newest();
    for (; newest && newest->loop == kRowsLoop; checkpoints_->fall_back()) {
      RowTable::Mark mark;
      std::string layout;
      checkpoints_->restore(state_of_rows(mark, layout));
      if (!rows.resume(mark, layout)) continue;
      report_damage();
      rows_ = &rows;
      resumed_ = saved_rows_ = mark.rows;
      reporter_.say(fmt::format("resumed after {} rows", format_count(resumed_)));
      return newest->supersteps;
    }
    report_damage();
  }
  rows.start();
  rows_ = &rows;  // only now, as another team may stop the run on the way here
  return std::nullopt;
}

void Recovery::raise_requests(Communicator& hearers, double time) {
  if (Session::current().take_stop_request()) hearers.raise(Flag::kStop);
  if (time >= next_save_) comm_.raise(Flag::kCheckpoint);
}

void Recovery::save(const State* state, std::uint64_t supersteps) {
  const PhaseScope writing(Phase::kWrite);
  const std::optional<Manifest>& newest = checkpoints_->newest();
  if (rows_ != nullptr) {
    // With no new rows, keep the existing checkpoint. The timer is not reset, so the next chance to
    // save is taken.
    if (newest && rows_->next_row() - rows_->begin_row() == saved_rows_) return;
    RowTable::Mark mark = rows_->secure();
    std::string layout = rows_->layout();
    checkpoints_->save(state_of_rows(mark, layout), kRowsLoop, supersteps);
    saved_rows_ = mark.rows;
  } else {
    // A resumed run that repeats an earlier loop must not replace the later checkpoint.
    if (state == nullptr || (newest && newest->loop > loop_)) return;
    checkpoints_->save(*state, loop_, supersteps);
  }
  if (reporter_.verbose()) reporter_.say("saved a checkpoint");
  if (comm_.is_root()) next_save_ = now() + settings_.checkpoint_seconds;
}

void Recovery::serve_requests(const State* state, std::uint64_t supersteps) {
  if (comm_.take(Flag::kStop)) stop(state, supersteps);
  if (comm_.take(Flag::kCheckpoint) && checkpoints_) save(state, supersteps);
}

void Recovery::stop(const State* state, std::uint64_t supersteps) {
  if (checkpoints_) save(state, supersteps);
  Session::current().take_stop_request();  // it may have come twice
  if (!checkpoints_) throw Error(ExitStatus::kStopped, "stopped on request");
  if (rows_ != nullptr && saved_rows_ == resumed_) {
    reporter_.warn("this run finished no rows before it was stopped; the next one needs more time");
  }
  throw Error(ExitStatus::kStopped,
              fmt::format("stopped on request; the same command resumes from the checkpoint in {}",
                          settings_.checkpoint_folder.string()));
}

void Recovery::finish() {
  Session::current().take_stop_request();  // one that came too late is not meant for the next job
  if (checkpoints_) checkpoints_->remove_all();
}

}  // namespace graphbsp
