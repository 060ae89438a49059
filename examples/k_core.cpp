// Each vertex's core number: the largest k for which it lies in a subgraph whose vertices all have
// k edges or more. Edges are taken both ways, and a loop counts once.
//
//   mpirun -np 4 k_core --graph edges.txt --output cores.h5
//
// Vertices leave in the order of their remaining degrees, which Buckets keep.
#include "graphbsp/vertex/program.hpp"

using namespace graphbsp;

namespace {

struct Leave {
  using Combine = Sum<std::uint32_t>;

  VertexArray<std::uint32_t>& degree;
  std::uint32_t k = 0;

  std::uint32_t send(Vertex /*from*/) const { return 1; }
  bool wants(Vertex to) const { return degree[to] > k; }
  bool receive(Vertex to, std::uint32_t lost) {
    return lower(degree[to], std::max(k, degree[to] - lost));
  }
};

class KCore : public Job {
 public:
  JobInfo info() const override { return {"k_core", "Each vertex's core number"}; }

  void check(Options& options, GraphOptions& graph) override {
    Job::check(options, graph);
    graph.undirected = true;
  }

  Footprint footprint(const GraphShare& share) const override {
    return {.fixed_bytes = 4 * share.vertices + bucket_bytes(share)};
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    auto degree = map_vertices(graph, [&](Vertex vertex) { return graph.out_degree(vertex); });
    Buckets buckets(graph, [&](Vertex vertex) { return degree[vertex]; });
    for_each_vertex(graph, [&](Vertex vertex) { buckets.add(vertex); });

    VertexEngine engine(graph);
    Leave rule{degree};
    Spread spread(engine, rule);
    State state;
    buckets.keep_in(state.per_vertex(degree));
    run.loop(state, [&] {
      rule.k = buckets.current();
      return spread.from(buckets);
    });
    run.write({{"core", degree}});
  }
};

}  // namespace

int main(int argc, char** argv) {
  KCore job;
  return job_main(job, argc, argv);
}
