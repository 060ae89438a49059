// The widest path from a source to each vertex: the route whose lightest edge is heaviest, as for
// the bandwidth of a connection. An unreached vertex gets 0.
//
//   mpirun -np 4 widest_path --graph capacities.txt --source 1 --output widths.h5
//
// As in Dijkstra's algorithm the best vertices send first, so that few send twice. Buckets keep
// that order.
#include <cmath>

#include "graphbsp/vertex/program.hpp"
#include "graphbsp/vertex/sources.hpp"

using namespace graphbsp;

namespace {

struct Widen {
  using Combine = Max<double>;

  VertexArray<double>& width;

  double send(Vertex from) const { return width[from]; }
  double along(double so_far, Weight capacity) const { return std::min(so_far, capacity); }
  bool wants(Vertex to, double offer) const { return offer > width[to]; }
  bool receive(Vertex to, double offer) {
    const bool wider = wants(to, offer);
    if (wider) width[to] = offer;
    return wider;
  }
};

/// Widths within a factor of two share a bucket, and the widest have the lowest.
std::uint64_t bucket_of(double width) { return std::isinf(width) ? 0 : 1024 - std::ilogb(width); }

class WidestPath : public Job {
 public:
  JobInfo info() const override { return {"widest_path", "The widest route to each vertex"}; }

  void declare(Options& options) override { sources_.declare(options); }

  void check(Options& options, GraphOptions& graph) override {
    graph.weights = WeightUse::kRequired;
    sources_.check(options, graph);
  }

  Footprint footprint(const GraphShare& share) const override {
    return VertexArray<double>::footprint(share) + Spread<Widen>::footprint_from_buckets(share);
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    VertexArray<double> width(graph, 0);
    Buckets buckets(graph, [&](Vertex vertex) { return bucket_of(width[vertex]); });
    for (const Vertex source : sources_.find(run)) {
      width[source] = INFINITY;
      buckets.add(source);
    }

    VertexEngine engine(graph);
    Widen rule{width};
    Spread spread(engine, rule);
    State state;
    buckets.keep_in(state.per_vertex(width));
    run.loop(state, [&] { return spread.from(buckets); });
    run.write({{"width", width}});
  }

 private:
  SourceOptions sources_;
};

}  // namespace

int main(int argc, char** argv) {
  WidestPath job;
  return job_main(job, argc, argv);
}
