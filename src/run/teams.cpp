#include "src/run/teams.hpp"

#include <algorithm>
#include <boost/iterator/counting_iterator.hpp>
#include <cmath>
#include <numeric>

#include "graphbsp/core/format.hpp"

namespace graphbsp {
namespace {

/// With fewer rows for each team, chance decides how even their shares are.
constexpr double kLeastRowsPerTeam = 16;

/// Adds teams of `size` for the ranks from `bounds.back()` to before `end`.
void add_teams(std::vector<std::uint32_t>& bounds, std::uint32_t size, std::uint32_t end) {
  while (bounds.back() + 2 * size <= end) bounds.push_back(bounds.back() + size);
  bounds.push_back(end);
}

std::vector<int> ranks_by_node(Communicator& comm) {
  const std::vector<std::uint64_t> on_own_node = comm.all_gather(comm.node_ranks().size());
  std::vector<int> nodes;
  for (int rank = 0; rank < comm.size(); rank += nodes.back()) {
    nodes.push_back(static_cast<int>(on_own_node[rank]));
  }
  return nodes;
}

Plan plan_for(const RangeIndex& teams, const GraphSizes& graph, const Job& job,
              const PlanRequest& request) {
  GraphSizes sizes = teams.size() == 1 ? graph : graph.in_teams_of(team_size(teams));
  sizes.edges_in_place &= graph.edges_in_place;
  sizes.teams = static_cast<int>(teams.size());
  for (RankNeeds& rank : sizes.fullest) rank.share.teams = sizes.teams;
  Plan plan = make_plan(sizes, job, request);
  plan.teams = teams;
  return plan;
}

/// The fewest ranks that hold the graph in memory, or all of them if that takes over half.
int fewest_to_hold(const GraphSizes& graph, const Job& job, const PlanRequest& request) {
  const auto too_few = [&](int size) {
    const Plan plan = plan_for(teams_of(size, graph.ranks), graph, job, request);
    return plan.residence == Residence::kDisk || plan.resident_bytes > memory::budget();
  };
  if (graph.ranks == 1 || !too_few(1)) return 1;
  using Size = boost::counting_iterator<int>;
  const int over_half = graph.ranks / 2 + 1;
  const int size = *std::partition_point(Size(2), Size(over_half), too_few);
  return size < over_half ? size : graph.ranks;
}

// T teams cost T - 1 extra copies of the graph to load and lay out. One team of all ranks instead
// adds overhead to each row, about sqrt(T - 1) times what the row costs a small team. So teams pay
// once the rows' work exceeds sqrt(T - 1) loads of the graph. docs/cost-model.md has an example.
bool rows_pay_for(std::size_t teams, const GraphSizes& graph, const Job& job,
                  const PlanRequest& request) {
  const RowWork work = job.row_work(graph);
  const double rows = work.rows / request.parts;
  if (rows == 0) return true;
  return rows >= kLeastRowsPerTeam * teams &&
         rows * work.edges_per_row >=
             std::sqrt(teams - 1) * (graph.graph.edges + graph.graph.vertices);
}

}  // namespace

RangeIndex teams_of(int size, int ranks) {
  std::vector<std::uint32_t> bounds{0};
  add_teams(bounds, size, ranks);
  return RangeIndex(std::move(bounds));
}

RangeIndex teams_on_nodes(std::span<const int> nodes, int needed, int least) {
  const int ranks = std::reduce(nodes.begin(), nodes.end());
  if (needed > std::ranges::max(nodes)) return teams_of(needed, ranks);
  std::vector<std::uint32_t> bounds{0};
  int end = 0;
  for (const int node : nodes) {
    end += node;
    // A node with too few ranks for a team is joined with the next node.
    if (end - static_cast<int>(bounds.back()) < needed) continue;
    add_teams(bounds, std::max(needed, std::min(least, node)), end);
  }
  bounds.back() = ranks;
  return RangeIndex(std::move(bounds));
}

int team_size(const RangeIndex& teams) {
  std::uint32_t least = UINT32_MAX;
  for (std::size_t team = 0; team < teams.size(); ++team) {
    least = std::min(least, teams.end(team) - teams.begin(team));
  }
  return static_cast<int>(least);
}

std::string describe(const RangeIndex& teams) {
  const int size = team_size(teams);
  const bool equal = size * teams.size() == teams.end(teams.size() - 1);
  return fmt::format("{} of {}{}", counted(teams.size(), "team"), equal ? "" : "at least ",
                     counted(size, "rank"));
}

Plan plan_in_teams(Communicator& comm, const GraphSizes& graph, const Job& job,
                   const PlanRequest& request, std::optional<int> asked_size) {
  if (asked_size) return plan_for(teams_of(*asked_size, graph.ranks), graph, job, request);
  Plan as_one = plan_for(teams_of(graph.ranks, graph.ranks), graph, job, request);
  if (comm.any(!rows_pay_for(2, graph, job, request))) return as_one;
  const std::vector<int> nodes =
      graph.ranks == comm.size() ? ranks_by_node(comm) : std::vector{graph.ranks};
  // Ranks may differ by a few pages in what they have free, and must come to the same teams.
  const auto needed = static_cast<int>(comm.max(fewest_to_hold(graph, job, request)));
  const RangeIndex teams = teams_on_nodes(nodes, needed, job.info().least_team);
  if (teams.size() == 1 || comm.any(!rows_pay_for(teams.size(), graph, job, request)))
    return as_one;
  Plan plan = plan_for(teams, graph, job, request);
  // With less memory the teams would be larger, so the least that works is that of one team.
  plan.least_bytes = as_one.least_bytes;
  plan.resident_bytes = as_one.resident_bytes;
  return plan;
}

}  // namespace graphbsp
