// Where a cohort's single walkers have been on this rank.
//
// Walkers are logged as they arrive, and sorted by attempt only once, at the end. With many ranks a
// superstep brings few walkers for each attempt, and a log for each would cost a cache miss a hop.
#pragma once

#include <span>
#include <vector>

#include "src/ppr/tally/visit_log.hpp"

namespace graphbsp::ppr {

class WalkerLog {
 public:
  /// The vertices that one attempt's walkers visited, by the sign of their deviations.
  struct Vertices {
    std::span<const VertexNumber> up;
    std::span<const VertexNumber> down;
  };

  void begin(std::size_t attempts) { visits_.assign(2 * attempts, 0); }
  void append(std::span<const Walker> walkers);
  VisitLog<Walker>& walkers() { return walkers_; }

  /// Empties the log into `sorted`, and returns each attempt's part of that.
  std::vector<Vertices> sort_into(Buffer<VertexNumber>& sorted);

 private:
  VisitLog<Walker> walkers_;
  std::vector<std::size_t> visits_;  // by label: two for each attempt
};

}  // namespace graphbsp::ppr
