// What a job that writes rows hands to Run::compute_rows, which cuts the rows into windows, shares
// each among the teams, shows the progress, and saves and stops between two windows.
#pragma once

#include <cstdint>
#include <functional>

#include "src/io/result/row_window.hpp"

namespace graphbsp {

class RowTask {
 public:
  virtual ~RowTask() = default;

  virtual Dealing dealing() const = 0;
  /// The most rows that the team should take next, at least 1. All teams go by the least answer.
  virtual std::uint64_t window_rows() const = 0;
  /// Collective for all teams. Computes the team's rows, and appends them to the writer in one
  /// call, even if there are none. It may tell `progress` what share of them is done.
  virtual void compute(const RowWindow& window, const std::function<void(double)>& progress) = 0;
  /// Collective for the team. That window took so long to compute, on the slowest team, and
  /// later ones should not take over `most_seconds`.
  virtual void review(double seconds, double most_seconds) = 0;
};

}  // namespace graphbsp
