// Takes rows through the solver a batch at a time. Each lane runs until its row is due to be
// judged, and goes on from there if the row falls short.
#pragma once

#include "src/ppr/schedule/pipeline.hpp"
#include "src/ppr/solve/solver.hpp"

namespace graphbsp::ppr {

/// How closely the options have the solver work.
struct SolverGoal {
  /// A row that has every vertex is solved as by --method exact, and only then judged.
  SolverGoal(const PprOptions& options, bool ranks_all);

  double relative_error;  // of the scores that count
  double first_residual;  // at which a row is first judged
  bool stops_early;
};

class SolvedRows {
 public:
  /// Collective.
  explicit SolvedRows(Ranking& ranking);
  /// For so many rows, beside the in-edges.
  static Footprint footprint(const GraphShare& share, const PprOptions& options,
                             std::uint64_t rows);

  /// Collective. Reorders the attempts. Batches may take `room` bytes more than a single source.
  void run(std::span<PlannedAttempt> attempts, double room, const OnProgress& progress);
  /// Gives back the memory of the scores.
  void release() { solver_.reset(); }

  /// If set, it is shown each row's scores on this rank once they are final.
  std::function<void(std::size_t row, const std::function<double(Vertex)>& score)> inspect;

 private:
  struct Lane {
    PlannedAttempt attempt;
    bool finished = false;
    std::uint64_t due = 0;  // the passes after which it is judged again; 0 before the first time
  };

  int side_of(const PlannedAttempt& attempt) const;
  std::size_t widest_batch(double room) const;
  void start_batch(std::span<const PlannedAttempt> attempts);
  std::uint32_t moving_lanes() const;
  double batch_progress() const;
  void judge_batch();
  void deliver();
  void run_cohort_until_idle();

  Context& context_;
  Ranking& ranking_;
  SolverGoal goal_;
  SolverSetting setting_;
  std::uint64_t most_read_;  // of a lane's vertices
  std::unique_ptr<Solver> solver_;
  std::vector<Lane> lanes_;
  std::vector<Reading> readings_;
  Cohort cohort_;
  Buffer<VertexId> ids_;  // by row: of its first seed
};

}  // namespace graphbsp::ppr
