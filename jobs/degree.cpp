// Each vertex's out-edges and in-edges, counted and, with --weighted, weighed.
//
// A vertex holds its out-edges, so only the in-edges take an exchange.
#include "graphbsp/vertex/degrees.hpp"
#include "graphbsp/vertex/program.hpp"

namespace graphbsp {
namespace {

class Degree : public Job {
 public:
  JobInfo info() const override {
    return {"degree", "Out-degrees and in-degrees", "--graph wiki-Vote.txt --output degree.h5"};
  }

  void check(Options& /*options*/, GraphOptions& graph) override {
    weighted_ = graph.weights == WeightUse::kRequired;
  }

  Footprint footprint(const GraphShare& share) const override {
    const Footprint weights = in_weights_footprint(share) + VertexArray<Weight>::footprint(share);
    return (weighted_ ? weights : Footprint{}) + in_degrees_footprint(share) +
           result_footprint(share, weighted_ ? 4 : 2);
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    VertexArray<std::uint64_t> in_degree;
    VertexArray<Weight> in_weight;
    VertexArray<Weight> out_weight;
    run.loop([&] {
      if (weighted_) {
        in_weight = in_weight_totals(graph);
        out_weight = out_weight_totals(graph);
      }
      in_degree = in_degrees(graph);
      return false;
    });
    std::vector<Column> columns{{"out_degree", [&](Vertex v) { return graph.out_degree(v); }},
                                {"in_degree", in_degree}};
    if (weighted_) {
      columns.emplace_back("out_weight", out_weight);
      columns.emplace_back("in_weight", in_weight);
    }
    run.write(columns);
  }

 private:
  bool weighted_ = false;
};

}  // namespace

std::unique_ptr<Job> make_degree_job() { return std::make_unique<Degree>(); }

}  // namespace graphbsp
