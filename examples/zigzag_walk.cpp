// A walk of your own. It follows an out-edge, then an in-edge, and so on: on a citation graph,
// every other vertex is a paper that cites something the one before it cites too.
//
//   mpirun -np 8 zigzag_walk --graph cites.txt --length 21 --stop 0.1 --output walks.txt
#include <graphbsp/walk/walks.hpp>

using namespace graphbsp;

struct Zigzag : WalkProgram {
  double stop = 0;

  Way way(std::uint32_t step) const { return step % 2 == 0 ? Way::kOut : Way::kIn; }
  bool ends(Vertex /*at*/, std::uint32_t step, double chance) const {
    return step > 0 && step % 2 == 0 && chance < stop;
  }
};

class ZigzagJob : public Job {
 public:
  JobInfo info() const override {
    return {"zigzag_walk", "Walks that alternate out-edges and in-edges", "--graph cites.txt",
            ResultShape::kWalks, /*least_team=*/1};
  }
  void declare(Options& options) override {
    walks_.declare(options);
    options.add("--stop", program_.stop, "The chance of ending after each pair of hops")
        .at_least(0)
        .at_most(1);
  }
  void check(Options& options, GraphOptions& graph) override { walks_.check(options, graph); }
  Footprint footprint(const GraphShare& share) const override {
    return walk_footprint(share, walks_, true);
  }
  RowWork row_work(const GraphShare& share) const override { return walk_work(share, walks_); }
  void run(Run& run) override { write_walks(run, walks_, program_); }

 private:
  WalkOptions walks_;
  Zigzag program_;
};

int main(int argc, char** argv) {
  ZigzagJob job;
  return job_main(job, argc, argv);
}
