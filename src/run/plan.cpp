#include "src/run/plan.hpp"

#include <algorithm>

#include "graphbsp/core/error.hpp"
#include "src/run/machine.hpp"

namespace graphbsp {
namespace {

// Shard tables, blocks of edges, exchange rounds and the writer's buckets at their smallest.
constexpr std::uint64_t kWorkingBytes = 8 * kMiB;

/// The --memory that leaves `array_bytes` for arrays.
std::string limit_for(std::uint64_t array_bytes) {
  return format_bytes(memory::limit_for(array_bytes));
}

}  // namespace

Plan make_plan(const GraphShare& share, const Footprint& footprint, EdgePlace wish, bool prepared) {
  const std::uint64_t budget = memory::budget();
  const std::uint64_t graph_bytes = kWorkingBytes + share.vertices * (share.wide_ids ? 12 : 8);
  const std::uint64_t edge_bytes = share.edges * (4 + raw(share.graph.weights));
  // Edges from a text wait as sort keys. As they were read, they may fill half of the budget.
  const std::uint64_t sort_bytes = prepared ? 0 : share.edges * (share.graph.weighted() ? 16 : 8);
  const std::uint64_t job_bytes = graph_bytes + footprint.fixed_bytes;

  Plan plan;
  plan.resident_bytes = std::max(job_bytes + edge_bytes + footprint.edge_bytes,
                                 prepared ? 0 : 2 * (graph_bytes + edge_bytes));
  const bool resident =
      wish == EdgePlace::kAuto ? plan.resident_bytes <= budget : wish == EdgePlace::kMemory;
  plan.residence = resident ? Residence::kMemory : Residence::kDisk;
  plan.least_bytes = wish == EdgePlace::kMemory ? plan.resident_bytes : job_bytes;

  // Sort keys take the room that there is, less an eighth of the budget, and scratch beyond that.
  const auto with_keys = [&](std::uint64_t held, std::uint64_t keys) {
    const std::uint64_t peak = std::clamp(budget - budget / 8, held, held + keys);
    plan.scratch_bytes = std::max(plan.scratch_bytes, held + keys - peak);
    return peak;
  };
  const std::uint64_t edges = resident ? edge_bytes : 0;
  const std::uint64_t computing = job_bytes + edges + (resident ? footprint.edge_bytes : 0);
  const std::uint64_t arrays = std::max({with_keys(graph_bytes + edges, sort_bytes),
                                         with_keys(computing, footprint.sort_bytes),
                                         std::min(budget, computing + footprint.optional_bytes)});
  constexpr int kUsualNodeRanks = 64;
  const std::uint64_t mpi_bytes = mpi_buffer_bytes(std::min(share.ranks, kUsualNodeRanks));
  plan.request_bytes = allocation_for(memory::limit_for(
      mpi_bytes + std::max(arrays, resident ? plan.resident_bytes : plan.least_bytes)));
  plan.peak_bytes =
      arrays + mpi_bytes + memory::resident() - std::min(memory::resident(), memory::in_use());
  if (!resident) {
    plan.scratch_bytes +=
        (prepared ? 0 : edge_bytes) + footprint.edge_bytes + footprint.parked_bytes;
  }
  return plan;
}

void require_memory(const Plan& plan) {
  if (plan.least_bytes <= memory::budget()) return;
  throw memory::shortage(plan.least_bytes);
}

GraphShare rescaled(const GraphShare& share, int ranks) {
  if (share.ranks == ranks) return share;
  const auto fullest = [&](std::uint64_t total) {
    constexpr double kImbalance = 1.05;
    return std::min(total, static_cast<std::uint64_t>(kImbalance * total / ranks) + 1);
  };
  return {share.graph, ranks, fullest(share.graph.vertices), fullest(share.graph.edges),
          share.wide_ids};
}

std::string describe(const Plan& plan, const GraphShare& share, const Footprint& footprint) {
  std::string text;
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:18}{}\n", name, value);
  };
  line("graph", fmt::format("{} vertices, {} edges", format_count(share.graph.vertices),
                            format_count(share.graph.edges)));
  line("ranks", std::to_string(share.ranks));
  line("edges", plan.residence == Residence::kMemory ? "in memory" : "on disk");
  line("memory a rank", fmt::format("{} at the peak", format_bytes(plan.peak_bytes)));
  line("ask Slurm for", format_bytes(plan.request_bytes) + " a rank");
  line("--memory", fmt::format("{}{}; at least {}, and {} keeps the edges in memory",
                               format_bytes(memory::limit()),
                               plan.least_bytes > memory::budget() ? " is too little" : "",
                               limit_for(plan.least_bytes), limit_for(plan.resident_bytes)));
  line("scratch a rank", format_bytes(plan.scratch_bytes));
  line("output", footprint.output_bytes > 0 ? format_bytes(footprint.output_bytes) + " as HDF5"
                                            : "not known before the run");
  return text;
}

}  // namespace graphbsp
