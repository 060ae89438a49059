// Runs cohorts through their stages. New ones set out while old ones drain, so that every superstep
// is full, and all share its exchange.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "src/walk/latency.hpp"
#include "src/walk/ppr/cohort.hpp"
#include "src/walk/ppr/sizing.hpp"

namespace graphbsp::ppr {

class Pipeline {
 public:
  using Progress = std::function<void(std::size_t rows_finished)>;

  Pipeline(Ranking& ranking, const Sizing& sizing);

  /// Collective.
  void run(const Starts& starts, const Progress& progress);

 private:
  std::unique_ptr<Cohort> fresh_cohort();
  void run_alone(const Starts& starts, std::size_t cohorts, const Progress& progress);
  void superstep();
  void take_census();
  void hop_by_blocks(std::span<Estimator* const> estimators);

  Ranking& ranking_;
  Context& context_;
  Sizing sizing_;
  Latency latency_;
  std::size_t admitted_;  // cohorts a superstep
  /// A cohort's place here fixes its mailboxes' addresses. It keeps its buffers for the next one.
  std::vector<std::unique_ptr<Cohort>> places_;
  std::vector<std::size_t> vacant_;
  std::vector<std::size_t> live_;  // oldest first
  Buffer<std::uint64_t> census_;
};

}  // namespace graphbsp::ppr
