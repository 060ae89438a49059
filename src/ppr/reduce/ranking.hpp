// What all reductions share, and where their results go: a row is either finished, or reported as
// falling short of the promise.
#pragma once

#include <vector>

#include "src/ppr/context.hpp"
#include "src/ppr/effort/evidence.hpp"
#include "src/ppr/reduce/finished_rows.hpp"
#include "src/ppr/reduce/shortlister.hpp"
#include "src/ppr/refine/refiner.hpp"

namespace graphbsp::ppr {

class Ranking {
 public:
  /// Collective.
  explicit Ranking(Context& context);

  /// Starts on a window of rows.
  void begin(const Starts& window) {
    starts = &window;
    finished.begin(window.size());
  }

  /// Null unless the attempt's candidates are refined.
  Refiner* refiner_for(const Effort& effort) {
    return effort.method == PprMethod::kWalks && refiner ? &*refiner : nullptr;
  }
  /// Frees the buffers of one thread, or of all.
  void release_of(std::size_t thread);
  void release();

  CandidateSorter& sorter() { return spaces_.mine().sorter; }

  /// On the source's owner, from any thread. Takes the candidates with their final masses.
  /// Returns whether the row is finished.
  bool conclude(const Attempt& attempt, const Totals& totals, const Selection& selection,
                Buffer<Candidate>& candidates);
  /// Collective. The attempts that fell short since the last call, on all ranks, by row.
  Buffer<Shortfall> take_shortfalls();

  Context& context;
  Factors factors;
  Shortlister shortlister;
  std::optional<Refiner> refiner;
  FinishedRows finished;
  const Starts* starts = nullptr;  // of the rows under way

 private:
  struct Space {
    CandidateSorter sorter;
    std::vector<Estimate> estimates;
    Buffer<Shortfall> shortfalls;
  };

  Verdict judge(const AttemptFindings& findings);
  Shortfall describe_shortfall(const Attempt& attempt, const AttemptFindings& findings,
                               double excess) const;

  PerThread<Space> spaces_;
};

}  // namespace graphbsp::ppr
