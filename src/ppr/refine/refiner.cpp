#include "src/ppr/refine/refiner.hpp"

#include "src/run/many_jobs.hpp"

namespace graphbsp::ppr {
namespace {

// Nanoseconds on one core, with the graph beyond its cache. No result depends on them.
constexpr double kScannedHopCost = 2;  // beyond what a search spends on it
constexpr double kScannedEdgeCost = 0.5;
constexpr double kLookUpCost = 25;  // of one candidate on one rank
constexpr double kSortedEdgeCost = 16;
constexpr double kStoredEdgeCost = 2;

/// A lone rank's index is the in-edges, which a prepared graph may have.
double index_cost(const GraphFacts& graph, int ranks) {
  return (ranks == 1 && graph.in_edges_stored ? kStoredEdgeCost : kSortedEdgeCost) * graph.edges;
}

/// A hop finds a new vertex about half of the time, and walkers favour hubs: on social graphs they
/// meet ten times the mean degree.
double usual_edges_per_hop(const GraphFacts& graph) {
  return 5.0 * graph.edges / (graph.vertices + 1);
}

/// What an index saves on that work; below 0 where the ranks are many.
double saving(const Work& work, double edges_per_hop, int ranks) {
  return work.hops * (kScannedHopCost + kScannedEdgeCost * edges_per_hop) -
         work.candidates * kLookUpCost * ranks;
}

}  // namespace

bool Refiner::plans_index(const GraphShare& share, const Work& work) {
  return share.residence == Residence::kDisk ||
         saving(work, usual_edges_per_hop(share.graph), share.ranks) >
             index_cost(share.graph, share.ranks);
}

// Decides again from the edges that were really scanned. If hubs make scanning costlier than
// planned, the index is built in the middle of the run.
void Refiner::prepare(double hops_done, const Work& to_come) {
  if (index_ != nullptr) return;
  const Graph& graph = context_.graph;
  Communicator& comm = graph.comm();
  Votes mine{.sum = {0, context_.sampler->in_memory() ? 0U : 1U}};
  edges_scanned_.for_each([&](std::uint64_t edges) { mine.sum[0] += edges; });
  const Votes all = comm.vote(mine);
  const double edges_per_hop =
      std::max(usual_edges_per_hop(graph.facts()), hops_done > 0 ? all.sum[0] / hops_done : 0);
  // Count the work done too. Otherwise the work that is left might never pay for an index, however
  // long the run scans.
  const Work all_work{hops_done + to_come.hops, to_come.candidates};
  const bool paid_for = TargetIndex::is_built(graph) || ManyJobs::are_expected_on(graph);
  const double cost = paid_for ? 0 : index_cost(graph.facts(), comm.size());
  if (all.sum[1] > 0 || saving(all_work, edges_per_hop, comm.size()) > cost) return use_index();
  in_degrees_ = &InDegrees::of(graph);
}

void Refiner::use_index() {
  index_ = &TargetIndex::of(context_.graph);
  in_degrees_ = &InDegrees::of(context_.graph);
  tables_ = memory::Grant::whole(thread_count() * InEdgeSearch::table_bytes(context_.graph));
}

std::span<const VisitSum> Refiner::sum_inflows(std::span<const Visit> visits,
                                               std::span<const VertexNumber> candidates) {
  Space& space = spaces_.mine();
  if (index_ == nullptr) {
    edges_scanned_.mine() += space.scan.sum_inflows(context_, visits, candidates, space.inflows);
  } else {
    space.search.sum_inflows(context_, *index_, tables_.bytes() > 0, visits, candidates,
                             space.inflows);
  }
  return space.inflows;
}

}  // namespace graphbsp::ppr
