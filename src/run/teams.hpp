// How a job's ranks form teams, each of which holds the graph and takes a share of the rows.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "src/run/plan.hpp"

namespace graphbsp {

/// Teams of `size` ranks. Those left over join the last: 8 ranks in teams of 3 are 3 and 5.
RangeIndex teams_of(int size, int ranks);

/// Teams of `needed` ranks, or of `least` if that is more and their node has so many. A team spans
/// nodes only where one has too few. `nodes` has the number of ranks on each.
RangeIndex teams_on_nodes(std::span<const int> nodes, int needed, int least);

/// Of the smallest team.
int team_size(const RangeIndex& teams);
/// "16 teams of 4 ranks"
std::string describe(const RangeIndex& teams);

/// Collective; `comm` is numbered by node. The plan for `graph.ranks` ranks, in teams of
/// `asked_size` or else in the best ones. Where those ranks are not the ones that are present, they
/// are taken to be on one node.
Plan plan_in_teams(Communicator& comm, const GraphSizes& graph, const Job& job,
                   const PlanRequest& request, std::optional<int> asked_size);

}  // namespace graphbsp
