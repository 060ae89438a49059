#include "src/run/plan.hpp"

#include <algorithm>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/saturate.hpp"
#include "graphbsp/core/session.hpp"
#include "graphbsp/core/stash.hpp"

namespace graphbsp {
namespace {

using memory::Budget;

void raise_to(std::uint64_t& most, std::uint64_t amount) { most = std::max(most, amount); }

/// Footprints leave out small arrays, and the room that growing ones have not filled.
std::uint64_t with_margin(std::uint64_t bytes) { return bytes + bytes / 16 + 6 * kMiB; }

/// What a run takes with its edges in one place.
struct Totals {
  std::uint64_t needed = 0;
  std::uint64_t peak = 0;
  std::uint64_t ample = 0;
  std::uint64_t scratch = 0;

  /// `edges_in_place` of the stage's edge bytes take no scratch.
  void add(const Footprint& stage, Residence residence, std::uint64_t edges_in_place) {
    const Budget& budget = Session::current().budget();
    const bool resident = residence == Residence::kMemory;
    const std::uint64_t stored = resident ? 0
                                          : saturating_sub(stage.edge_bytes, edges_in_place) +
                                                stage.parked_bytes + stage.reserve_edge_bytes;
    std::uint64_t held =
        stage.fixed_bytes + stage.temporary_bytes + (resident ? stage.edge_bytes : 0);
    std::uint64_t waiting = stage.sort_bytes;
    if (budget.scratch_is_memory()) held += stored + std::exchange(waiting, 0);

    const std::uint64_t promised =
        with_margin(held + stage.reserve_bytes + (resident ? stage.reserve_edge_bytes : 0));
    const std::uint64_t spare = saturating_sub(budget.array_bytes(), promised);
    const std::uint64_t granted = std::min(stage.optional_bytes, Budget::grant_from(spare));
    const std::uint64_t kept =
        std::min(waiting, saturating_sub(budget.array_bytes(), held + granted));
    const std::uint64_t spilled =
        budget.scratch_is_memory() ? stage.sort_bytes : saturating_sub(waiting, spare - granted);
    raise_to(needed, promised);
    raise_to(peak, held + granted + kept);
    raise_to(ample, promised + std::max(Budget::spare_for(granted),
                                        granted + saturating_sub(waiting, spilled)));
    // A layout in reserve is sorted from keys twice its size. Those that do not fit the spare
    // memory go to scratch.
    raise_to(scratch, stored + saturating_sub(2 * stage.reserve_edge_bytes, spare - granted));
    // Scratch is taken and given back in slabs, which several structures leave partly filled.
    raise_to(scratch,
             stored + (spilled > 0 ? spilled + spilled / 16 + 4 * Stash::kMaxPieceBytes : 0));
  }
};

struct Stages {
  Totals all;
  Totals sorting;
  Totals job;
};

/// What every stage after loading holds.
Footprint graph_in_use(const GraphShare& share) {
  Footprint graph = Graph::footprint(share);
  if (share.residence == Residence::kDisk) {
    graph.fixed_bytes += Adjacency::edges_being_read(std::max(share.edges, share.in_edges),
                                                     share.hub_edges + share.hub_in_edges) *
                         (sizeof(VertexNumber) + raw(share.graph.weights));
  }
  return graph;
}

/// The edges as they were listed, on disk, beside their merged copy where `share` keeps that.
Footprint merging_footprint(GraphShare share) {
  const bool resident = std::exchange(share.residence, Residence::kDisk) == Residence::kMemory;
  Footprint stage = graph_in_use(share);
  // A sum or a mean may need wider weights than the listed ones.
  const std::uint64_t copy = share.edges * (sizeof(VertexNumber) + sizeof(Weight));
  (resident ? stage.fixed_bytes : stage.parked_bytes) += copy;
  stage.fixed_bytes += share.vertices * sizeof(std::uint32_t);
  return stage;
}

Stages add_up(const GraphSizes& graph, const Job& job, const PlanRequest& request,
              Residence residence) {
  const ResultShape shape = job.info().shape;
  Stages stages;
  for (const RankNeeds& rank : graph.fullest) {
    GraphShare share = rank.share;
    share.residence = residence;
    const Footprint held = graph_in_use(share);
    const auto add = [&](Footprint stage, Totals* part, Residence where) {
      // The two rounds of an exchange, within a team and among all teams.
      if (share.ranks > 1) stage.fixed_bytes += 2 * kMiB;
      if (share.teams > 1) stage.fixed_bytes += 2 * kMiB;
      const bool in_place = graph.edges_in_place && !request.merges_repeats;
      for (Totals* totals : {&stages.all, part}) {
        if (totals != nullptr) totals->add(stage, where, in_place ? held.edge_bytes : 0);
      }
    };
    const Residence loaded_to = request.merges_repeats ? Residence::kDisk : residence;
    for (const Footprint& stage : rank.counting) add(stage, nullptr, loaded_to);
    for (const Footprint& stage : rank.building) add(stage, &stages.sorting, loaded_to);
    if (request.merges_repeats) add(merging_footprint(share), &stages.sorting, Residence::kDisk);

    const Footprint own = job.footprint(share);
    const Footprint writer = writing_footprint(share, own.output_bytes / request.parts,
                                               request.format, shape == ResultShape::kPerVertex);
    Footprint sorting = held + own;
    sorting.optional_bytes = sorting.reserve_bytes = 0;
    Footprint working = held + own;
    working.sort_bytes = 0;
    // Rows are written as they are computed, and other results afterwards.
    Footprint writing = working;
    if (shape == ResultShape::kPerVertex) writing.temporary_bytes = writing.optional_bytes = 0;
    writing.fixed_bytes += writer.fixed_bytes;
    writing.optional_bytes += writer.optional_bytes;
    for (const Footprint& stage : {sorting, working, writing}) add(stage, &stages.job, residence);
  }
  return stages;
}

}  // namespace

Plan make_plan(const GraphSizes& graph, const Job& job, const PlanRequest& request) {
  const Stages in_memory = add_up(graph, job, request, Residence::kMemory);
  const Stages on_disk = add_up(graph, job, request, Residence::kDisk);
  const bool resident = request.edges == EdgePlace::kAuto
                            ? in_memory.all.needed <= std::max(memory::budget(), on_disk.all.needed)
                            : request.edges == EdgePlace::kMemory;
  const Stages& chosen = resident ? in_memory : on_disk;
  const std::uint64_t datasets = job.footprint(graph).output_bytes / request.parts;
  const ResultShape shape = job.info().shape;
  return {.residence = resident ? Residence::kMemory : Residence::kDisk,
          .least_bytes = request.edges == EdgePlace::kAuto
                             ? std::min(in_memory.all.needed, on_disk.all.needed)
                             : chosen.all.needed,
          .resident_bytes = in_memory.all.needed,
          .sorting_bytes = chosen.sorting.needed,
          .job_bytes = chosen.job.needed,
          .peak_bytes = chosen.all.peak,
          .ample_bytes = chosen.all.ample,
          .scratch_bytes = chosen.all.scratch,
          .output = result_size(graph, datasets, request.format, shape == ResultShape::kPerVertex)};
}

}  // namespace graphbsp
