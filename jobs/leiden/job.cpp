// Communities of high modularity, by the Leiden algorithm of Traag, Waltman and van Eck. Each
// community is connected, and is named by its smallest id. Edges count both ways.
//
// hierarchy.hpp has the loop, and moves.hpp the rounds that make the result the same on any ranks.
#include "graphbsp/vertex/derived_graph.hpp"
#include "graphbsp/vertex/groups.hpp"
#include "graphbsp/vertex/program.hpp"
#include "jobs/leiden/hierarchy.hpp"

namespace graphbsp {
namespace {

class Leiden : public Job {
 public:
  JobInfo info() const override {
    return {"leiden", "Communities of high modularity", "--graph wiki-Vote.txt --output leiden.h5"};
  }

  void declare(Options& options) override {
    options.add("--resolution", settings_.resolution, "Higher gives more and smaller communities")
        .at_least(0)
        .at_most(1e12);
    options
        .add("--iterations", settings_.iterations,
             "Each improves on the one before (up to 4, while they gain)")
        .at_least(1);
  }

  void check(Options& /*options*/, GraphOptions& /*graph*/) override {}  // --weighted is honoured

  Footprint footprint(const GraphShare& share) const override {
    if (share.graph.undirected)
      return leiden::Hierarchy::footprint(share) + result_footprint(share, 1);
    GraphShare both = share;
    both.edges = both.in_edges = share.edges + share.in_edges;
    both.hub_edges = both.hub_in_edges = share.hub_edges + share.hub_in_edges;
    both.graph.edges *= 2;
    return both_ways_footprint(share, RepeatedEdges::kKeep) + leiden::Hierarchy::footprint(both) +
           result_footprint(share, 1);
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    const bool keep = graph.facts().weighted() || run.input().effective.keep_duplicates;
    const Graph& undirected =
        graph.facts().undirected
            ? graph
            : both_ways(graph, keep ? RepeatedEdges::kKeep : RepeatedEdges::kMerge);
    leiden::Hierarchy hierarchy(undirected, settings_, run.seed());
    State state;
    hierarchy.keep_in(state);
    run.loop(state, [&] {
      run.set_progress(hierarchy.fraction_done(), 1);
      return hierarchy.step();
    });

    const double modularity = hierarchy.modularity();
    run.set_attribute("modularity", modularity);
    run.set_attribute("iterations", std::int64_t{hierarchy.iterations()});
    run.note(fmt::format(
        "{}, of modularity {:.4f}",
        counted(hierarchy.top_graph().facts().vertices, "community", "communities"), modularity));
    const Buffer<VertexId> community =
        Groups(hierarchy.top_graph(), hierarchy.top_vertices()).least([&](std::uint32_t slot) {
          return graph.id(Vertex{slot});
        });
    run.write({{"community", community}});
  }

 private:
  leiden::Settings settings_;
};

}  // namespace

std::unique_ptr<Job> make_leiden_job() { return std::make_unique<Leiden>(); }

}  // namespace graphbsp
