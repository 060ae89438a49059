// Core numbers: the largest k for which a vertex lies in a subgraph where every vertex has k
// neighbours or more. Edges count both ways, loops and repeated edges not at all.
//
// For k = 0, 1, ... in turn, the vertices with only k neighbours left are peeled off. A vertex's
// core number is the k at which it goes. Each edge is followed once from either end.
#include <optional>

#include "graphbsp/vertex/derived_graph.hpp"
#include "graphbsp/vertex/peeling.hpp"
#include "graphbsp/vertex/program.hpp"

namespace graphbsp {
namespace {

/// Collective. Each vertex's neighbours other than itself; nothing if any edge is repeated.
std::optional<VertexArray<std::uint32_t>> simple_degrees(const Graph& graph) {
  VertexArray<std::uint32_t> degrees(graph);
  Aggregate<Sum<std::uint64_t>> repeats;
  const auto count = [&](const EdgeBlock& block, std::uint32_t first, std::uint32_t end) {
    std::uint64_t found = 0;
    for (std::uint32_t row = first; row < end; ++row) {
      std::uint32_t loops = 0;
      std::uint32_t previous = raw(kNoNumber);
      for (const std::uint32_t target : block.neighbors_of(row)) {
        loops += target == graph.first_number() + row;
        found += target == std::exchange(previous, target);
      }
      degrees[Vertex{row}] = block.degree(row) - loops;
    }
    repeats.add(found);
  };
  for_each_row_range(graph.out_edges(), kVertexGrain, count);
  if (repeats.take(graph.comm()) > 0) return std::nullopt;
  return degrees;
}

class Kcore : public Job {
 public:
  JobInfo info() const override {
    return {"kcore", "Core numbers", "--graph wiki-Vote.txt --output kcore.h5"};
  }

  void check(Options& options, GraphOptions& graph) override {
    Job::check(options, graph);
    may_repeat_ = graph.keep_duplicates;
  }

  Footprint footprint(const GraphShare& share) const override {
    const bool copies = !share.graph.undirected || may_repeat_;
    return (copies ? both_ways_footprint(share, RepeatedEdges::kMerge) : Footprint{}) +
           Peeling::footprint(share) + result_footprint(share, 1);
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    auto degrees = graph.facts().undirected ? simple_degrees(graph) : std::nullopt;
    const Graph& simple = degrees ? graph : both_ways(graph, RepeatedEdges::kMerge);
    if (!degrees) degrees = simple_degrees(simple);

    Peeling peeling(simple, std::move(*degrees));
    State state;
    peeling.keep_in(state);
    run.loop(state, [&] {
      run.set_progress(graph.facts().vertices - peeling.vertices_left(), graph.facts().vertices);
      return peeling.step() || peeling.next_level();
    });
    run.write({{"core", peeling.support()}});
  }

 private:
  bool may_repeat_ = false;
};

}  // namespace

std::unique_ptr<Job> make_kcore_job() { return std::make_unique<Kcore>(); }

}  // namespace graphbsp
