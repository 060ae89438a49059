// A corpus of random walks for DeepWalk and node2vec. With p = q = 1 a hop has no memory, and the
// engine takes its faster path.
#include "graphbsp/walk/walks.hpp"

namespace graphbsp {
namespace {

/// Keeps every ratio of two biases within a double.
constexpr double kLargestParameter = 1e100;

struct Node2vec : WalkProgram {
  double p = 1;
  double q = 1;

  HopBias bias() const { return {.back = 1 / p, .near = 1, .far = 1 / q}; }
};

class WalkJob final : public Job {
 public:
  JobInfo info() const override {
    return {"walk", "Random walks for DeepWalk and node2vec",
            "--graph cites.txt --undirected --walks 10 --p 2 --q 0.5 --output corpus.txt",
            ResultShape::kWalks, /*least_team=*/1};
  }

  void declare(Options& options) override {
    walks_.declare(options);
    options.add("--p", program_.p, "A hop back to the previous vertex is weighed by 1/p")
        .at_least(1 / kLargestParameter)
        .at_most(kLargestParameter);
    options.add("--q", program_.q, "A hop away from the previous vertex is weighed by 1/q")
        .at_least(1 / kLargestParameter)
        .at_most(kLargestParameter);
  }

  void check(Options& options, GraphOptions& graph) override { walks_.check(options, graph); }

  Footprint footprint(const GraphShare& share) const override {
    return walk_footprint(share, walks_, false, program_.bias());
  }

  RowWork row_work(const GraphShare& share) const override { return walk_work(share, walks_); }

  void run(Run& run) override { write_walks(run, walks_, program_); }

 private:
  WalkOptions walks_;
  Node2vec program_;
};

}  // namespace

std::unique_ptr<Job> make_walk_job() { return std::make_unique<WalkJob>(); }

}  // namespace graphbsp
