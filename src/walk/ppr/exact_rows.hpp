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
  void run(const Starts& starts, const Pipeline::Progress& progress);

  /// If set, it is shown each row's scores on this rank before they are cut to the top.
  std::function<void(std::size_t row, const std::function<double(Vertex)>& score)> inspect;

 private:
  void deliver();
  void advance_until_idle();

  Context& context_;
  Ranking& ranking_;
  ExactPpr solver_;
  std::size_t batch_;
  Cohort cohort_;
};

}  // namespace graphbsp::ppr
