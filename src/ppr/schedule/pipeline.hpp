// Runs attempts by walks or push through their stages. New cohorts set out while old ones drain, so
// that every superstep is full, and all share its exchange.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "src/ppr/schedule/cohort.hpp"
#include "src/ppr/schedule/sizing.hpp"
#include "src/walk/latency.hpp"

namespace graphbsp::ppr {

/// Is told, after each superstep, what share of a list of attempts is done.
using Progress = std::function<void(double)>;

class Pipeline {
 public:
  /// Collective. `first` is the effort of the rows' first attempts.
  Pipeline(Ranking& ranking, const Effort& first);

  /// Collective. Reorders the attempts.
  void run(std::span<PlannedAttempt> attempts, const Sizing& sizing, const Progress& progress);
  /// Gives back the memory that cohorts keep for their successors.
  void release() { places_.clear(); }

 private:
  struct CohortPlan {
    std::span<const PlannedAttempt> attempts;
    double bytes = 0;
    double hops = 0;
    double share = 0;  // of all the hops
  };
  struct LiveCohort {
    std::size_t place;
    const CohortPlan* plan;
  };

  std::vector<CohortPlan> plan_cohorts(std::span<PlannedAttempt> attempts,
                                       const Sizing& sizing) const;
  std::unique_ptr<Cohort> fresh_cohort();
  void run_alone(std::span<const CohortPlan> plans, const Sizing& sizing, const Progress& progress);
  void run_together(std::span<const CohortPlan> plans, const Sizing& sizing,
                    const Progress& progress);
  void admit(const CohortPlan& plan);
  void superstep();
  void sum_counts();
  void hop_by_blocks(std::span<Estimator* const> estimators);

  Ranking& ranking_;
  Context& context_;
  Effort first_;  // whose workspace the job's footprint holds
  Latency latency_;
  std::size_t admitted_ = 0;  // cohorts a superstep
  /// A cohort's place here fixes its channels' addresses. It keeps its buffers for the next one.
  std::vector<std::unique_ptr<Cohort>> places_;
  std::vector<std::size_t> vacant_;
  std::vector<LiveCohort> live_;  // oldest first
  Buffer<std::uint64_t> counts_;
};

}  // namespace graphbsp::ppr
