#include "jobs/ppr/precision_summary.hpp"

#include <cmath>
#include <numeric>

#include "graphbsp/core/format.hpp"

namespace graphbsp {

void PrecisionSummary::add(const RankedRows& rows, std::uint64_t full) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    ++rows_by_step_[std::lround(rows.precision[row] * kSteps)];
    const std::size_t width = rows.vertices.size() / rows.size();
    short_rows_ += full > 0 && rows.vertices[row * width + full - 1] == kNoId;
  }
}

void PrecisionSummary::report(Run& run) {
  Communicator& all = run.comm().all_teams();
  all.sum_each(rows_by_step_);
  const std::uint64_t short_rows = all.sum(short_rows_);
  const std::uint64_t rows = std::reduce(rows_by_step_.begin(), rows_by_step_.end());
  if (rows == 0) return;
  double mean = 0;
  std::size_t lowest_percentile = 0;
  std::uint64_t below = 0;
  for (std::size_t step = 0; step <= kSteps; ++step) {
    mean += 1.0 * step / kSteps * rows_by_step_[step] / rows;
    if (100 * below < rows) lowest_percentile = step;
    below += rows_by_step_[step];
  }
  run.note(fmt::format("estimated precision: mean {:.4f}, lowest percentile {:.4f}; {} of {} short",
                       mean, 1.0 * lowest_percentile / kSteps, format_count(short_rows),
                       counted(rows, "row")));
}

}  // namespace graphbsp
