// The tallies of attempts by walks whose rows may go on from them. This rank's part waits here from
// the end of one attempt to the start of the next.
#pragma once

#include <mutex>
#include <span>
#include <unordered_map>

#include "src/ppr/effort/effort.hpp"
#include "src/ppr/tally/visit_log.hpp"

namespace graphbsp::ppr {

class EarlierWalks {
 public:
  struct Tallied {
    VisitLog<Visit> visits;
    Totals totals;  // of all ranks on the source's owner, and empty elsewhere
  };

  /// Safe from many threads. Only the source's owner knows yet whether they will be needed.
  void hold(std::size_t row, Tallied tallied) {
    const std::lock_guard lock(mutex_);
    held_.emplace(row, std::move(tallied));
  }

  /// Keeps what these attempts go on from, and drops all else that is held.
  void keep_for(std::span<const PlannedAttempt> attempts) {
    for (const PlannedAttempt& attempt : attempts) {
      if (attempt.effort.earlier_walks > 0) kept_.insert(held_.extract(attempt.row));
    }
    for (auto& [row, tallied] : held_) tallied.visits.clear();
    held_.clear();
  }

  /// Safe from many threads.
  Tallied take(std::size_t row) {
    const std::lock_guard lock(mutex_);
    auto node = kept_.extract(row);
    return node ? std::move(node.mapped()) : Tallied{};
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::size_t, Tallied> held_;
  std::unordered_map<std::size_t, Tallied> kept_;
};

}  // namespace graphbsp::ppr
