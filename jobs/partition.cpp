// Reads a graph once and stores it as it lies in memory. Every job then opens it at the speed of
// the disk, on any number of ranks, and gives the same results as from the original files.
#include <memory>

#include "graphbsp/partition/in_edges.hpp"
#include "graphbsp/run/job.hpp"
#include "src/io/prepared/prepared_graph.hpp"

namespace graphbsp {
namespace {

class Partition : public Job {
 public:
  JobInfo info() const override {
    return {"partition", "Read a graph once, and store it for jobs to open quickly",
            "--graph edges.csv.gz --undirected --output graph.h5", ResultShape::kOwnFile};
  }

  void declare(Options& options) override {
    options.add("--no-in-edges", no_in_edges_,
                "Halve a directed graph's file; jobs that need its in-edges then sort them");
  }

  void check(Options& options, GraphOptions& graph) override {
    options.refuse("--checkpoint", "has no effect on partition, which is a single step");
    // Later jobs may want the weights; those that do not are given the graph without them.
    if (graph.weights == WeightUse::kIgnored) graph.weights = WeightUse::kIfUsable;
  }

  Footprint footprint(const GraphShare& share) const override {
    const std::uint64_t copies = stores_in_edges(share.graph) ? 2 : 1;
    const std::uint64_t vertex_bytes = sizeof(VertexId) + copies * sizeof(std::uint32_t);
    const std::uint64_t edge_bytes = copies * (sizeof(VertexNumber) + raw(share.graph.weights));
    const std::uint64_t shard_rows = std::min<std::uint64_t>(share.graph.vertices, kShards);
    return (copies == 2 ? in_edges_footprint(share, true) : Footprint{}) +
           Footprint{.output_bytes = share.graph.vertices * vertex_bytes +
                                     share.graph.edges * edge_bytes +
                                     shard_rows * (3 + copies) * sizeof(std::uint64_t)};
  }

  void run(Run& run) override {
    const Graph& graph = run.graph();
    const std::vector<std::uint64_t> vertices = run.comm().all_gather(graph.local_count());
    run.note(describe_balance(vertices, run.comm().all_gather(graph.out_edges().edge_count())));
    const Adjacency* const in = stores_in_edges(graph.facts()) ? &in_edges(graph, true) : nullptr;
    run.write_file(
        [&](const std::filesystem::path& path) { write_prepared(graph, run.input(), path, in); });
  }

 private:
  bool stores_in_edges(const GraphFacts& facts) const { return !no_in_edges_ && !facts.undirected; }

  bool no_in_edges_ = false;
};

}  // namespace

std::unique_ptr<Job> make_partition_job() { return std::make_unique<Partition>(); }

}  // namespace graphbsp
