#include "graphbsp/walk/rank_sources.hpp"

#include <algorithm>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/format.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/walk/excluded_pairs.hpp"
#include "src/walk/latency.hpp"

namespace graphbsp {
namespace {

/// Tells the user once, and early, if the sources are dear enough to make the run long.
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
    const double core_seconds = each * thread_count() * run_.comm().size();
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

}  // namespace

void rank_sources(Run& run, const PprOptions& options, Sources& sources, const RowWriter& writer,
                  const TakeRows& take, std::uint64_t taken_row_bytes) {
  const std::uint64_t first_row = writer.next_row();
  const std::uint64_t rows = writer.end_row() - first_row;
  if (rows == 0) return;
  PprEngine engine(run, options);
  const std::uint64_t taken_rows = run.comm().min(memory::available()) / 8 / (taken_row_bytes + 1);
  const std::uint64_t most_rows =
      std::min(engine.most_rows(), (taken_rows + 1) * run.comm().size());
  // Windows grow until one takes this long, as a stopped run loses the one that it is in. Each ends
  // with some 500 trips over the network in which little is done, so a slow one gets longer
  // windows.
  const double slowness = std::max(1.0, 5000 * Latency(run.comm()).seconds());
  const double window_seconds = 2 * slowness;
  CostNotice notice(run, options.settled(), rows);
  for (auto size = std::min<std::uint64_t>(slowness * engine.fewest_rows(), most_rows);
       writer.next_row() < writer.end_row();) {
    const double start = seconds_in(Phase::kCompute);
    const std::uint64_t row = writer.next_row();
    SourceWindow window;
    sources.append(row, std::min(size, writer.end_row() - row), window);
    if (options.excluded_pairs != nullptr) options.excluded_pairs->apply(window);
    take(window, engine.rank(window.starts, [&](double share) {
      const double rows_done = row - first_row + share * window.starts.size();
      run.set_progress(rows_done, rows);
      notice.consider(rows_done);
    }));
    constexpr double kMostGrowth = 16;
    const double growth = window_seconds / (seconds_in(Phase::kCompute) - start + 1e-9);
    const auto grown = static_cast<std::uint64_t>(size * std::clamp(growth, 1.0, kMostGrowth));
    size = std::min(run.comm().min(grown), most_rows);
  }
}

}  // namespace graphbsp
