// Strongly connected components: each vertex gets the smallest id in its component.
//
// Most graphs have one giant component, and it is taken out first: the vertices that a hub reaches,
// and that reach the hub (giant.hpp). The others are divided into parts that no component crosses,
// and round after round solves some components and divides the parts further (round.hpp).
#include <optional>

#include "graphbsp/vertex/program.hpp"
#include "jobs/scc/giant.hpp"
#include "jobs/scc/round.hpp"

namespace graphbsp {
namespace {

class Scc : public Job {
 public:
  JobInfo info() const override {
    return {"scc", "Strongly connected components", "--graph wiki-Vote.txt --output scc.h5"};
  }

  Footprint footprint(const GraphShare& share) const override {
    return scc::giant_footprint(share) + scc::Round::footprint(share) + result_footprint(share, 1);
  }

  void run(Run& run) override {
    scc::Solution solution = scc::find_giant(run);
    std::optional<scc::Round> round;
    std::uint32_t rounds = 0;
    // A checkpoint holds what whole rounds have found.
    State state;
    run.loop(state.per_vertex(solution.component, solution.part).replicated(rounds), [&] {
      if (!round) {
        round.emplace(run.graph(), solution, rounds);
        const std::uint64_t all = run.graph().facts().vertices;
        run.set_progress(all - round->open_vertices(), all);
        return round->open_vertices() > 0;
      }
      if (!round->step()) {
        round.reset();
        ++rounds;
      }
      return true;
    });
    run.write({{"component", solution.component}});
  }
};

}  // namespace

std::unique_ptr<Job> make_scc_job() { return std::make_unique<Scc>(); }

}  // namespace graphbsp
