#include "src/cli/program/dry_run.hpp"

#include <algorithm>

#include "graphbsp/core/session.hpp"
#include "src/library/machine.hpp"
#include "src/run/teams.hpp"

namespace graphbsp {
namespace {

/// The library's code and HDF5's, which are paged in as the run goes.
constexpr std::uint64_t kCodeBytes = 4 * kMiB;
constexpr int kUsualNodeRanks = 64;

}  // namespace

std::string describe(const Plan& plan, const GraphSizes& graph, ResultFormat format,
                     int present_ranks) {
  const memory::Budget& budget = Session::current().budget();
  const std::uint64_t mpi_bytes = mpi_buffer_bytes(std::min(graph.ranks, kUsualNodeRanks));
  // The budget has set MPI's memory aside for the ranks that are here, not for those planned.
  constexpr std::uint64_t kLaunchedBytes = 8 * kMiB;
  const std::uint64_t more_mpi = graph.ranks > present_ranks ? mpi_bytes + kLaunchedBytes : 0;
  const auto limit_for = [&](std::uint64_t array_bytes) {
    return budget.limit_for(array_bytes + more_mpi);
  };

  std::string text;
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:18}{}\n", name, value);
  };
  line("graph", fmt::format("{}{} vertices, {} edges", graph.estimated ? "about " : "",
                            format_count(graph.graph.vertices), format_count(graph.graph.edges)));
  line("ranks", std::to_string(graph.ranks));
  if (plan.teams) line("teams", describe(*plan.teams));
  line("edges", plan.residence == Residence::kMemory ? "in memory" : "on disk");
  line("memory a rank",
       fmt::format("{} at the peak", format_bytes(plan.peak_bytes + budget.resident_at_start() +
                                                  mpi_bytes + kCodeBytes)));
  line("ask Slurm for", format_bytes(allocation_for(limit_for(plan.ample_bytes))) + " a rank");
  line("--memory", fmt::format("{}{}; at least {}, and {} keeps the edges in memory",
                               format_bytes(memory::limit()),
                               plan.least_bytes > memory::budget() ? " is too little" : "",
                               format_bytes(limit_for(plan.least_bytes)),
                               format_bytes(limit_for(plan.resident_bytes))));
  line("scratch a rank", format_bytes(plan.scratch_bytes));
  // Add 1%, so that the figure is still an upper bound once it is rounded for printing.
  const std::string output = format_bytes(plan.output.most + plan.output.most / 100);
  line("output", plan.output.most == 0
                     ? "not known before the run"
                     : output + (format == ResultFormat::kHdf5 ? " as HDF5" : " at most, as text"));
  return text;
}

}  // namespace graphbsp
