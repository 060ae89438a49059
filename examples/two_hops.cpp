// How many other vertices lie within two hops of each vertex, with edges taken both ways.
//
//   mpirun -np 4 two_hops --graph edges.txt --output reach.tsv
//
// A Pregel program with messages of variable size: each vertex tells its neighbours whom it knows.
#include <vector>

#include "graphbsp/core/serialize.hpp"
#include "graphbsp/vertex/program.hpp"

using namespace graphbsp;

namespace {

struct Acquaintances {
  std::vector<VertexNumber> vertices;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive & vertices;
  }
};

class TwoHops : public Job {
 public:
  JobInfo info() const override { return {"two_hops", "The vertices within two hops of each"}; }

  void check(Options& options, GraphOptions& graph) override {
    Job::check(options, graph);
    graph.undirected = true;
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    VertexArray<std::int64_t> reach(graph, 0);
    const auto compute = [&](auto& self, std::span<const Acquaintances> messages) {
      self.vote_to_halt();
      std::vector<VertexNumber> known(self.neighbors().begin(), self.neighbors().end());
      if (self.superstep() == 0) return self.send_to_neighbors({known});
      for (const Acquaintances& message : messages) {
        known.insert(known.end(), message.vertices.begin(), message.vertices.end());
      }
      std::erase(known, graph.number(self.vertex()));
      std::sort(known.begin(), known.end());
      reach[self.vertex()] = std::unique(known.begin(), known.end()) - known.begin();
    };

    Pregel<Acquaintances> pregel(graph);
    State state;
    pregel.keep_in(state.per_vertex(reach));
    run.loop(state, [&] { return pregel.step(compute); });
    run.write({{"reach", reach}});
  }
};

}  // namespace

int main(int argc, char** argv) {
  TwoHops job;
  return job_main(job, argc, argv);
}
