// Ranks the scores of power iteration as those of the other methods are ranked.
#pragma once

#include "graphbsp/vertex/exact_ppr.hpp"
#include "src/walk/ppr/pipeline.hpp"

namespace graphbsp::ppr {

class ExactRows {
 public:
  /// Collective.
  explicit ExactRows(Ranking& ranking);

  std::size_t batch() const { return batch_; }
  void run(const Starts& starts, const Pipeline::AfterSuperstep& after_batch);

 private:
  void deliver();
  void advance_until_idle();

  Context& context_;
  Ranking& ranking_;
  ExactPpr solver_;
  std::size_t batch_;
  Cohort cohort_;
};

StartDistribution distribution_of(std::span<const Seed> seeds);

}  // namespace graphbsp::ppr
