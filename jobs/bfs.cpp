// Breadth-first search: each vertex's distance in hops from the nearest source, and a parent one
// hop nearer.
//
// A vertex hears only of its lowest-numbered neighbour in the frontier. That fixes the tree, and
// lets the engine search backwards, from the unreached vertices, while the frontier is large.
#include "graphbsp/vertex/program.hpp"
#include "graphbsp/vertex/sources.hpp"

namespace graphbsp {
namespace {

constexpr std::uint32_t kNoHops = UINT32_MAX;

struct Visit {
  std::uint32_t hops = kNoHops;
  VertexNumber parent = kNoNumber;
};

struct Reach {
  using Combine = LowestSender;

  VertexArray<Visit>& visits;
  std::uint32_t hops = 0;

  bool wants(Vertex to) const { return visits[to].hops >= hops; }
  bool receive(Vertex to, VertexNumber from) {
    Visit& visit = visits[to];
    visit.parent = std::min(visit.parent, from);
    return std::exchange(visit.hops, hops) == kNoHops;
  }
};

class Bfs : public Job {
 public:
  JobInfo info() const override {
    return {"bfs", "Hops from the nearest source, and a search tree",
            "--graph wiki-Vote.txt --source 30 --output bfs.h5"};
  }

  void declare(Options& options) override { sources_.declare(options); }

  void check(Options& options, GraphOptions& graph) override {
    options.refuse("--weighted", "has no effect on bfs, which counts hops: use sssp");
    sources_.check(options, graph);
  }

  Footprint footprint(const GraphShare& share) const override {
    return VertexArray<Visit>::footprint(share) +
           temporary(Spread<Reach>::footprint_from_frontier(share)) + result_footprint(share, 2);
  }

  void run(Run& run) override {
    const VertexArray<Visit> visits = search(run);
    const auto distance = [&](Vertex vertex) -> std::int64_t {
      return visits[vertex].hops == kNoHops ? std::int64_t{-1} : visits[vertex].hops;
    };
    const auto parent = [&](Vertex vertex) { return visits[vertex].parent; };
    run.write({{"distance", distance}, Column("parent", parent).hdf5_only()});
  }

 private:
  VertexArray<Visit> search(Run& run) const {
    const Graph& graph = run.graph();
    VertexEngine engine(graph);
    VertexArray<Visit> visits(graph, {});
    Frontier frontier(graph);
    for (const Vertex source : sources_.find(run)) {
      visits[source].hops = 0;
      frontier.add(source);
    }

    Reach rule{visits};
    Spread spread(engine, rule);
    State state;
    frontier.keep_in(state.per_vertex(visits).replicated(rule.hops));
    run.loop(state, [&] {
      ++rule.hops;
      return spread.from(frontier);
    });
    return visits;
  }

  SourceOptions sources_;
};

}  // namespace

std::unique_ptr<Job> make_bfs_job() { return std::make_unique<Bfs>(); }

}  // namespace graphbsp
