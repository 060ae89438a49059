// What the engine takes of a rank's memory. A source's effort is known only once it has been tried,
// so the first attempts count towards the peak, and the largest ones are held in reserve.
#include "graphbsp/core/saturate.hpp"
#include "graphbsp/walk/ppr_engine.hpp"
#include "src/ppr/effort/ladder.hpp"
#include "src/ppr/solve/solved_rows.hpp"

namespace graphbsp {

using namespace ppr;

namespace {

/// Before the graph is loaded. Its traits would only send more sources to the solver, which is
/// planned for anyway. But a filter may let so few vertices through that walks are tried after all.
Ladder planned_ladder(PprOptions options, const GraphFacts& graph) {
  if (options.eligible && options.method == PprMethod::kAuto &&
      Ladder(options, graph, {.eligible = 1}).estimates()) {
    options.method = PprMethod::kWalks;
  }
  return {options, graph, {}};
}

/// The layouts that the graph keeps. The solver's in-edges are also a lone rank's index by target.
Footprint layouts_footprint(const GraphShare& share, const PprOptions& options,
                            const Ladder& ladder, std::uint64_t rows, bool usually_solves) {
  const Work work = Refiner::expected_work(ladder.first(), (rows + share.teams - 1) / share.teams);
  const bool indexes = ladder.refines() && Refiner::plans_index(share, work);
  const bool alone = share.ranks == 1;
  const auto planned = [](bool usually, bool maybe, const Footprint& layout) {
    return usually ? layout : maybe ? in_reserve(layout) : Footprint{};
  };
  const bool normalizes_by_count = options.normalize != 0 && !share.graph.weighted();
  return planned(normalizes_by_count || (ladder.refines() && !(alone && indexes)), false,
                 InDegrees::footprint(share)) +
         planned(ladder.estimates(), false, EdgeSampler::footprint(share)) +
         planned(indexes, ladder.refines(), TargetIndex::footprint(share)) +
         planned(
             usually_solves || (alone && indexes) || Factors::needs_in_edges(share.graph, options),
             ladder.may_solve() || (alone && ladder.refines()),
             VertexEngine::neighbors_footprint(share, Direction::kIn, true));
}

}  // namespace

Footprint PprEngine::footprint(const GraphShare& share, const PprOptions& unsettled,
                               std::uint64_t rows) {
  const PprOptions options = unsettled.settled();
  const Ladder ladder = planned_ladder(options, share.graph);
  const Effort& first = ladder.first();
  // Walks cannot tell the leaves of a huge hub apart, so there the solver is the usual case.
  constexpr std::uint64_t kHugeHubShare = 8;
  const bool usually_solves =
      !ladder.estimates() ||
      (ladder.may_solve() && kHugeHubShare * share.hub_edges >= share.graph.edges);
  const Sizing in_memory(options, share, thread_count(), false, memory::budget());
  const std::uint64_t window =
      rows > 0 ? std::min(rows, in_memory.most_rows()) : in_memory.most_rows();

  Footprint total = Factors::footprint(share, options) +
                    layouts_footprint(share, options, ladder, rows, usually_solves);
  if (ladder.refines()) total = total + Refiner::footprint(share);
  total = total + in_memory.window_footprint(window);
  total.output_bytes = static_cast<std::uint64_t>(std::min(1e19, rows * (12 + 12.0 * options.top)));

  const Footprint solver = SolvedRows::footprint(share, options, window);
  if (!ladder.estimates()) return total + solver;
  Footprint attempts = in_memory.attempts_footprint(first, window);
  if (first.method == PprMethod::kWalks) {
    const Sizing on_disk(options, share, thread_count(), true, memory::budget());
    attempts.parked_bytes = on_disk.usual_bytes(first, rows > 0 ? rows : on_disk.most_rows());
  }
  if (!ladder.may_solve()) return total + attempts;
  if (usually_solves) attempts = solver;
  // Larger attempts and the solver's scores take turns with the first attempts.
  const auto largest = static_cast<std::uint64_t>(in_memory.least_bytes(ladder.largest()));
  const std::uint64_t most =
      std::max(largest, solver.fixed_bytes + solver.temporary_bytes + solver.reserve_bytes);
  attempts.reserve_bytes =
      std::max(attempts.reserve_bytes, saturating_sub(most, attempts.fixed_bytes));
  return total + attempts;
}

}  // namespace graphbsp
