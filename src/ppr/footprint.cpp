// What the engine takes of a rank's memory. A source's effort is known only once it has been tried,
// so the first attempts count towards the peak, and the largest ones are held in reserve.
#include "graphbsp/walk/ppr_engine.hpp"
#include "src/ppr/effort/ladder.hpp"
#include "src/ppr/solve/solved_rows.hpp"

namespace graphbsp {

using namespace ppr;

Footprint PprEngine::footprint(const GraphShare& share, const PprOptions& unsettled,
                               std::uint64_t rows) {
  PprOptions options = unsettled.settled();
  // A filter may let so few vertices through that walks are tried after all.
  if (options.eligible && options.method == PprMethod::kAuto) {
    options.method =
        Ladder(options, share.graph, {.eligible = 1}).first().method == PprMethod::kExact
            ? PprMethod::kAuto
            : PprMethod::kWalks;
  }
  // The graph's traits would only send more sources to the solver, which is planned for anyway.
  const Ladder ladder(options, share.graph, {});
  const Effort& first = ladder.first();
  const bool solves_first = first.method == PprMethod::kExact;
  const bool refines = first.method == PprMethod::kWalks && options.refine;
  const Sizing in_memory(options, share, thread_count(), false, memory::budget());
  const std::uint64_t window =
      rows > 0 ? std::min(rows, in_memory.most_rows()) : in_memory.most_rows();

  const Footprint in_edges = VertexEngine::neighbors_footprint(share, Direction::kIn, true);
  const bool has_in_edges = solves_first || (refines && share.ranks == 1) ||
                            (options.normalize != 0 && !share.graph.undirected);
  Footprint total = Factors::footprint(share, options);
  if (has_in_edges) total = total + in_edges;
  if (refines) total = total + Refiner::footprint(share);
  if (!solves_first) total = total + EdgeSampler::footprint(share);
  total = total + in_memory.window_footprint(window);
  total.output_bytes = static_cast<std::uint64_t>(std::min(1e19, rows * (12 + 12.0 * options.top)));

  const Footprint solver = SolvedRows::footprint(share, options, window);
  if (solves_first) return total + solver;
  Footprint attempts = in_memory.attempts_footprint(first, window);
  if (first.method == PprMethod::kWalks) {
    const Sizing on_disk(options, share, thread_count(), true, memory::budget());
    attempts.parked_bytes = on_disk.usual_bytes(first, rows > 0 ? rows : on_disk.most_rows());
  }
  if (first.final) return total + attempts;
  // Walks cannot tell the leaves of a huge hub apart, so there the solver is the usual case.
  constexpr std::uint64_t kHugeHubShare = 8;
  const bool solves_often = kHugeHubShare * share.hub_edges >= share.graph.edges;
  if (solves_often) attempts = solver;
  // Larger attempts and the solver's scores take turns with the first attempts.
  const std::uint64_t largest = static_cast<std::uint64_t>(
      in_memory.attempt_bytes(ladder.largest()) + in_memory.workspace_bytes(ladder.largest()));
  const std::uint64_t most =
      std::max(largest, solver.fixed_bytes + solver.temporary_bytes + solver.reserve_bytes);
  attempts.reserve_bytes =
      std::max(attempts.reserve_bytes, most - std::min(most, attempts.fixed_bytes));
  return total + attempts +
         (has_in_edges   ? Footprint{}
          : solves_often ? in_edges
                         : in_reserve(in_edges));
}

}  // namespace graphbsp
