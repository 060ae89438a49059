#include "graphbsp/walk/rank_sources.hpp"

#include <algorithm>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/format.hpp"
#include "graphbsp/core/parallel.hpp"
#include "src/run/row_task.hpp"
#include "src/walk/excluded_pairs.hpp"
#include "src/walk/latency.hpp"

namespace graphbsp {
namespace {

/// Tells the user once, and early, if the sources are costly enough to make the run long.
class CostNotice {
 public:
  CostNotice(Run& run, const PprOptions& options, std::uint64_t rows)
      : run_(run), precision_(options.precision), rows_(rows), due_(!options.fixed_effort()) {}

  void consider(double rows_done) {
    constexpr double kFirstLook = 2;      // seconds; an earlier pace is mostly start-up
    constexpr double kLongRun = 10;       // seconds
    constexpr double kDearSource = 2e-3;  // seconds of a core; an easy one takes a tenth of that
    const double seconds = seconds_in(Phase::kCompute) - start_;
    if (!due_ || seconds < kFirstLook || rows_done <= 0) return;
    const double each = seconds / rows_done;
    const double core_seconds = each * thread_count() * run_.comm().all_teams().size();
    if (core_seconds < kDearSource || each * rows_ < kLongRun) return;
    due_ = false;
    run_.note(fmt::format(
        "at --precision {}, a source takes {:.0f} ms of a core here, and all will take about {}. "
        "A lower --precision or --top is faster; so is --walks N, which promises no precision",
        precision_, 1e3 * core_seconds, format_seconds(each * rows_)));
  }

 private:
  Run& run_;
  double precision_;
  double rows_;
  bool due_;
  double start_ = seconds_in(Phase::kCompute);
};

class RankingTask final : public RowTask {
 public:
  RankingTask(Run& run, const PprOptions& options, Sources& sources, const RowWriter& writer,
              const TakeRows& take, std::uint64_t taken_row_bytes)
      : sources_(sources),
        take_(take),
        excluded_pairs_(options.excluded_pairs),
        first_row_(writer.next_row()),
        engine_(run, options,
                (writer.end_row() - first_row_ - 1) / run.comm().all_teams().teams().size() + 1),
        notice_(run, options.settled(), writer.end_row() - first_row_) {
    Communicator& team = run.comm();
    const std::uint64_t taken_rows = team.min(memory::available()) / 8 / (taken_row_bytes + 1);
    most_rows_ = std::min(engine_.most_rows(), (taken_rows + 1) * team.size());
    // On their way from several teams to their writers, rows are held twice.
    if (team.all_teams().teams().size() > 1) most_rows_ = (most_rows_ + 1) / 2;
    // A window ends with some 500 trips over the network in which little is done, so a slow network
    // gets longer windows.
    slowness_ = std::max(1.0, 5000 * Latency(team).seconds());
    rows_ = std::min<std::uint64_t>(slowness_ * engine_.fewest_rows(), most_rows_);
  }

  Dealing dealing() const override { return Dealing::kScattered; }
  std::uint64_t window_rows() const override { return rows_; }

  void compute(const RowWindow& window, const std::function<void(double)>& progress) override {
    SourceWindow sources;
    if (window.rows.empty()) return take_(sources, {});
    sources_.append(window.rows, sources);
    if (excluded_pairs_ != nullptr) excluded_pairs_->apply(sources);
    take_(sources, engine_.rank(sources.starts, [&](double share) {
      progress(share);
      notice_.consider(window.first - first_row_ + share * window.count);
    }));
  }

  /// Windows grow as long as they may, since the solver is cheaper in large ones.
  void review(double seconds, double most_seconds) override {
    constexpr double kMostGrowth = 16;
    const double growth = std::clamp(slowness_ * most_seconds / (seconds + 1e-9), 1.0, kMostGrowth);
    rows_ = std::min(static_cast<std::uint64_t>(rows_ * growth), most_rows_);
  }

 private:
  Sources& sources_;
  const TakeRows& take_;
  const ExcludedPairs* excluded_pairs_;
  std::uint64_t first_row_;
  PprEngine engine_;
  CostNotice notice_;
  std::uint64_t most_rows_;
  double slowness_;
  std::uint64_t rows_;
};

}  // namespace

void rank_sources(Run& run, const PprOptions& options, Sources& sources, const RowWriter& writer,
                  const TakeRows& take, std::uint64_t taken_row_bytes) {
  if (writer.next_row() == writer.end_row()) return;
  RankingTask task(run, options, sources, writer, take, taken_row_bytes);
  run.compute_rows(writer, task);
}

// A walk takes about as long as loading and indexing an edge. A source that promises a precision
// takes the usual walks if it is an easy one, and an exact one passes over all edges many times.
RowWork ranking_work(const GraphShare& share, const PprOptions& options,
                     const SourceFlags& sources) {
  const bool exact = options.settled().method == PprMethod::kExact;
  return {1.0 * sources.expected_count(share),
          1.0 * (exact ? share.graph.edges : options.walks.value_or(PprOptions::kUsualWalks))};
}

}  // namespace graphbsp
