// Sums up the rows' own estimates of their precision, for the user.
#pragma once

#include <vector>

#include "graphbsp/walk/ppr_engine.hpp"

namespace graphbsp {

class PrecisionSummary {
 public:
  /// This rank's rows. One is short if it has fewer than `full` entries.
  void add(const RankedRows& rows, std::uint64_t full);
  /// Collective. Covers the rows that this run computed.
  void report(Run& run);

 private:
  static constexpr std::size_t kSteps = 10'000;

  /// By the steps that their precision is below 1, as far as any row's is.
  std::vector<std::uint64_t> rows_by_loss_;
  std::uint64_t short_rows_ = 0;
};

}  // namespace graphbsp
