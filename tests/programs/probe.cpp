// A user's own job, which uses all that a Run offers and misbehaves on demand.
#include <unistd.h>

#include <csignal>

#include "graphbsp/core/error.hpp"
#include "graphbsp/core/random.hpp"
#include "graphbsp/core/serialize.hpp"
#include "graphbsp/run/job.hpp"

namespace graphbsp {
namespace {

class Probe : public Job {
 public:
  explicit Probe(ResultShape shape) : shape_(shape) {}

  JobInfo info() const override { return {"probe", "Tests the run layer", "-g a.txt", shape_}; }

  void declare(Options& options) override {
    options.add("--steps", steps_, "Of each loop, or rows").at_least(1);
    options.add("--width", width_, "Of a row");
    options.add("--rate", rate_, "Changes nothing").above(0).below(1);
    options.add("--list", list_, "Changes nothing").reads_file();
    options.add("--ballast", ballast_, "MiB that the job takes");
    options.add("--signal-at", signal_at_, "The last rank signals itself").incidental();
    options.add("--signal", signal_, "Which").incidental();
    options.add("--greedy", greedy_, "The last rank asks for too much memory");
    options.add("--with-precision", with_precision_, "Of rankings").incidental();
    options.add("--sleep", sleep_, "Milliseconds a superstep").incidental();
  }

  Footprint footprint(const GraphShare& /*share*/) const override {
    return {.fixed_bytes = ballast_ * kMiB};
  }

  void run(Run& run) override {
    const Buffer<char> ballast(ballast_ * kMiB, 1);
    if (greedy_ && is_last(run)) const Buffer<char> too_much(std::size_t{1} << 48);
    shape_ == ResultShape::kPerVertex ? per_vertex(run) : rows(run);
  }

 private:
  static bool is_last(const Run& run) { return run.comm().rank() == run.comm().size() - 1; }

  void tick(Run& run) const {
    usleep(sleep_ * 1000);
    if (run.supersteps() + 1 == signal_at_ && is_last(run)) std::raise(signal_);
  }

  void per_vertex(Run& run) const {
    const Graph& graph = run.graph();
    Buffer<std::uint32_t> hashes(graph.local_count(), 0);
    std::vector<std::string> trails(graph.local_count());
    std::vector<std::uint64_t> sums;
    for (int phase = 0; phase < 2; ++phase) {
      std::uint64_t step = 0;
      State state;
      state.per_vertex(hashes)
          .replicated(step, sums)
          .per_vertex_bytes(
              [&](Vertex v) { return trails[raw(v)]; },
              [&](Vertex v, std::string bytes) { trails[raw(v)] = std::move(bytes); });
      run.loop(state, [&] {
        tick(run);
        std::uint64_t sum = 0;
        for (std::uint32_t v = 0; v < graph.local_count(); ++v) {
          sum += hashes[v] = random_bits(run.seed(), raw(graph.ids()[v]), hashes[v], sums.size(),
                                         std::hash<std::string>()(trails[v]));
          trails[v].append(hashes[v] % 3, static_cast<char>(hashes[v]));
        }
        sums.push_back(run.comm().sum(sum));
        run.set_progress(sums.size(), 2 * steps_);
        return ++step < steps_;
      });
    }
    run.set_attribute("answer", 42.5);
    run.write(
        {Column("half", [&](Vertex v) { return raw(graph.id(v)) / 2.0; }),
         Column("self",
                [&](Vertex v) { return graph.out_degree(v) > 0 ? graph.number(v) : kNoNumber; }),
         Column("degree", [&](Vertex v) { return static_cast<float>(graph.out_degree(v)); }),
         Column("hash", hashes).hdf5_only()});
  }

  /// Row r holds r % (width + 1) entries, 1, 0, 1, ...; a superstep makes three rows.
  void rows(Run& run) const {
    RankingWriter* rankings = nullptr;
    WalkWriter* walks = nullptr;
    if (shape_ == ResultShape::kRankings) {
      rankings = &run.write_rankings(steps_, width_, nullptr, with_precision_);
    } else {
      walks = &run.write_walks(steps_, width_);
    }
    const RowWriter& writer = walks != nullptr ? static_cast<RowWriter&>(*walks) : *rankings;
    run.loop([&] {
      tick(run);
      const std::uint64_t first = writer.next_row();
      const std::uint64_t count = std::min<std::uint64_t>(3, writer.end_row() - first);
      std::vector<VertexId> sources;
      std::vector<VertexId> vertices;
      std::vector<float> scores;
      std::vector<std::int32_t> counts;
      std::vector<float> precision;
      for (std::uint64_t row = first; row < first + count; ++row) {
        if (static_cast<int>((row - first) * run.comm().size() / count) != run.comm().rank())
          continue;
        sources.push_back(static_cast<VertexId>(row));
        precision.push_back(static_cast<float>(row));
        for (std::uint64_t i = 0; i < width_; ++i) {
          const bool used = i < row % (width_ + 1);
          vertices.push_back(used ? static_cast<VertexId>(1 - i % 2) : kNoId);
          scores.push_back(used ? 1.0F / (i + 2) : 0);
          counts.push_back(used ? 258 : 0);
        }
      }
      walks != nullptr ? walks->append(vertices)
                       : rankings->append({sources, vertices, scores, counts, precision});
      return writer.next_row() < writer.end_row();
    });
  }

  ResultShape shape_;
  std::uint64_t steps_ = 5;
  std::uint32_t width_ = 2;
  double rate_ = 0.5;
  std::string list_;
  std::uint64_t ballast_ = 0;
  std::uint64_t signal_at_ = 0;
  int signal_ = SIGUSR1;
  bool greedy_ = false;
  bool with_precision_ = false;
  unsigned sleep_ = 0;
};

}  // namespace
}  // namespace graphbsp

/// The first argument is vertices, rankings or walks.
int main(int argc, char** argv) {
  using graphbsp::ResultShape;
  const std::string_view mode = argv[1];
  graphbsp::Probe job(mode == "vertices" ? ResultShape::kPerVertex
                      : mode == "walks"  ? ResultShape::kWalks
                                         : ResultShape::kRankings);
  return graphbsp::job_main(job, argc - 1, argv + 1);
}
