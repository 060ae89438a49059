#include "jobs/ppr/precision_summary.hpp"

#include <cmath>
#include <numeric>

#include "graphbsp/core/format.hpp"

namespace graphbsp {

void PrecisionSummary::add(const RankedRows& rows, std::uint64_t full) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t step = std::lround((1 - double{rows.precision[row]}) * kSteps);
    if (step >= rows_by_loss_.size()) rows_by_loss_.resize(step + 1);
    ++rows_by_loss_[step];
    const std::size_t width = rows.vertices.size() / rows.size();
    short_rows_ += full > 0 && rows.vertices[row * width + full - 1] == kNoId;
  }
}

void PrecisionSummary::report(Run& run) {
  Communicator& all = run.comm().all_teams();
  rows_by_loss_.resize(all.max(rows_by_loss_.size()));
  all.sum_each(rows_by_loss_);
  const std::uint64_t short_rows = all.sum(short_rows_);
  const std::uint64_t rows = std::reduce(rows_by_loss_.begin(), rows_by_loss_.end());
  if (rows == 0) return;
  double mean = 0;
  std::size_t lowest_percentile = 0;
  std::uint64_t below = 0;
  for (std::size_t loss = rows_by_loss_.size(); loss-- > 0;) {
    if (rows_by_loss_[loss] == 0) continue;
    mean += 1.0 * (kSteps - loss) / kSteps * rows_by_loss_[loss] / rows;
    if (100 * below < rows) lowest_percentile = kSteps - loss;
    below += rows_by_loss_[loss];
  }
  run.note(fmt::format(
      "estimated precision: mean {:.4f}, lowest percentile {:.4f}; {} of {} with fewer than K "
      "entries",
      mean, 1.0 * lowest_percentile / kSteps, format_count(short_rows), counted(rows, "row")));
}

}  // namespace graphbsp
