// Runs attempts by walks or push through their stages. New cohorts set out while old ones drain, so
// that every superstep is full, and all share its exchange. A row that falls short joins the front
// of the queue again.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "src/ppr/effort/ladder.hpp"
#include "src/ppr/schedule/cohort.hpp"
#include "src/ppr/schedule/sizing.hpp"
#include "src/walk/latency.hpp"

namespace graphbsp::ppr {

/// Is told, after each superstep, what share of the work that is known so far is done.
using OnProgress = std::function<void(double)>;

class Pipeline {
 public:
  /// Collective.
  Pipeline(Ranking& ranking, const Ladder& ladder, const Sizing& sizing);

  /// Collective. Takes rows from their first attempts up the ladder, and returns the attempts that
  /// are left for the solver. `later_rows` are expected in later calls.
  Buffer<PlannedAttempt> run(Buffer<PlannedAttempt> attempts, std::uint64_t later_rows,
                             const OnProgress& progress);
  /// Gives back the memory that cohorts keep for their successors.
  void release() { places_.clear(); }

 private:
  struct CohortPlan {
    std::vector<PlannedAttempt> attempts;
    double bytes = 0;
    Work work;
    bool frees_buffers = false;  // too large for its buffers to be kept
  };
  struct LiveCohort {
    std::size_t place;
    CohortPlan plan;
  };

  void enqueue(std::span<PlannedAttempt> attempts);
  void note_done(const CohortPlan& plan);
  /// Collective. Plans the next attempts of the rows that fell short.
  void review();
  double share_done() const;
  Cohort& begin_cohort(std::size_t place, const CohortPlan& plan);
  std::size_t cohorts_for_a_while() const;
  void run_alone(const OnProgress& progress);
  void run_together(const OnProgress& progress);
  void admit(bool parks);
  void superstep();
  void sum_counts();
  void hop_by_blocks(std::span<Estimator* const> estimators);

  Ranking& ranking_;
  Context& context_;
  const Ladder& ladder_;
  const Sizing& sizing_;
  Latency latency_;
  std::size_t admitted_;  // cohorts a superstep
  /// A cohort's place here is its address. It keeps its buffers for the next one.
  std::vector<std::unique_ptr<Cohort>> places_;
  std::vector<std::size_t> vacant_;
  std::deque<CohortPlan> waiting_;
  std::vector<LiveCohort> live_;  // oldest first
  Buffer<std::uint64_t> counts_;
  /// Thousands of small buffers that come and go leave holes in the heap, which are resident though
  /// nothing is charged for them. This array is charged and never touched, so that parked visits
  /// leave room for those.
  Buffer<std::byte> slack_;
  Buffer<PlannedAttempt> to_solve_;
  // Of this call of `run`:
  Work done_;
  Work unfinished_;
  Work later_;
  double hops_ever_ = 0;  // done in all calls
};

}  // namespace graphbsp::ppr
