// Betweenness centrality: for each vertex, the share of the shortest paths between two others that
// pass through it, summed over all such pairs. Paths count hops.
//
// Sources are searched eight at a time (search.hpp). Every sum is taken by the vertex that needs
// it, in the order of its neighbours' numbers, which gives the same bits on any ranks.
#include <bit>
#include <optional>

#include "graphbsp/vertex/program.hpp"
#include "graphbsp/walk/sources.hpp"
#include "jobs/betweenness/search.hpp"
#include "jobs/betweenness/wide_number.hpp"

namespace graphbsp {
namespace {

using namespace betweenness;

/// Appends `count` sources from the `first`th on. Collective.
using ListSources =
    std::function<void(std::uint64_t first, std::uint64_t count, Buffer<VertexNumber>& sources)>;

/// The `index`th of the numbers below `bound`, in an order that the seed shuffles. A Feistel
/// network permutes a power of four, and is applied again until the value is in range.
std::uint32_t shuffled(std::uint64_t index, std::uint64_t bound, std::uint64_t seed) {
  constexpr int kRounds = 8;
  const int half_bits = static_cast<int>(std::bit_width(bound) + 1) / 2;
  const std::uint64_t half = (std::uint64_t{1} << half_bits) - 1;
  do {
    for (int round = 0; round < kRounds; ++round) {
      const std::uint64_t low = index & half;
      index = low << half_bits | ((index >> half_bits ^ random_bits(seed, round, low)) & half);
    }
  } while (index >= bound);
  return index;
}

/// The dependencies of all vertices on `count` sources, summed.
VertexArray<double> sum_dependencies(Run& run, std::uint64_t count, const ListSources& list) {
  const Graph& graph = run.graph();
  VertexEngine engine(graph);
  std::optional<Side> in_edges;
  if (!graph.facts().undirected) in_edges.emplace(graph, engine.neighbors(Direction::kIn));
  const Side out(graph, engine.neighbors(Direction::kOut));
  const Side& in = in_edges ? *in_edges : out;

  // A checkpoint holds the batches that are finished.
  VertexArray<double> score(graph, 0);
  std::uint64_t done = 0;
  bool wide = false;  // whether a count of paths has outgrown a double
  bool started = false;
  const auto step = [&](auto& search) {
    if (!search) search.emplace(graph, in, out);
    const std::uint64_t batch = std::min<std::uint64_t>(kLanes, count - done);
    if (!std::exchange(started, true)) {
      Buffer<VertexNumber> sources;
      list(done, batch, sources);
      search->start(sources);
    }
    const Outcome outcome = search->step();
    started = outcome == Outcome::kUnfinished;
    if (outcome == Outcome::kFinished) {
      for_each_vertex(graph, [&](Vertex v) { score[v] += search->dependency()[v]; });
      run.set_progress(done += batch, count);
    } else if (outcome == Outcome::kOverflow) {
      if (std::exchange(wide, true)) throw bad_input("a pair has over 2^4194304 shortest paths");
      search.reset();
    }
    return done < count;
  };
  std::optional<Search<double>> plain_search;
  std::optional<Search<WideNumber>> wide_search;
  State state;
  run.loop(state.per_vertex(score).replicated(done, wide),
           [&] { return wide ? step(wide_search) : step(plain_search); });
  return score;
}

class Betweenness : public Job {
 public:
  JobInfo info() const override {
    return {"betweenness", "How many shortest paths pass through each vertex",
            "--graph wiki-Vote.txt --samples 256 --output betweenness.h5"};
  }

  void declare(Options& options) override {
    sources_.declare(options);
    options.add("--samples", samples_, "Estimate the score of all sources from N random ones")
        .at_least(1);
  }

  void check(Options& options, GraphOptions& graph) override {
    options.refuse("--weighted", "has no effect on betweenness, which counts hops");
    for (const char* name : {"--source", "--sources", "--first-source", "--num-sources",
                             "--source-side", "--missing"}) {
      options.at_most_one({"--samples", name});
    }
    sources_.check(options, graph);
    // "All" means both sides of a bipartite graph, unless the user names one.
    every_vertex_ = sources_.list == "all" && !options.given("--source-side");
    if (every_vertex_) options.forget("--source-side");
    if (samples_) options.forget("--sources");
  }

  Footprint footprint(const GraphShare& share) const override {
    const Footprint in =
        share.graph.undirected
            ? Footprint{}
            : VertexEngine::neighbors_footprint(share, Direction::kIn) + Mirrors::footprint(share);
    const Footprint list{every_vertex_ ? 0 : sources_.bytes(share)};
    return list + in + VertexEngine::neighbors_footprint(share, Direction::kOut) +
           Mirrors::footprint(share) + VertexArray<double>::footprint(share) +
           temporary(Search<double>::footprint(share, samples_.value_or(kLanes))) +
           result_footprint(share, 1);
  }

  void run(Run& run) override {
    const std::uint64_t vertices = run.graph().facts().vertices;
    const std::uint64_t sampled = std::min(vertices, samples_.value_or(vertices));
    const VertexArray<double> score = every_vertex_ ? from_sample(run, sampled) : from_chosen(run);
    // In an undirected graph, the paths from a to b and from b to a are the same paths.
    const double scale =
        (run.graph().facts().undirected ? 0.5 : 1) * (static_cast<double>(vertices) / sampled);
    run.write({{"score", [&](Vertex vertex) { return score[vertex] * scale; }}});
  }

 private:
  static VertexArray<double> from_sample(Run& run, std::uint64_t count) {
    const std::uint64_t all = run.graph().facts().vertices;
    return sum_dependencies(run, count, [&](auto first, auto batch, auto& sources) {
      // Where all are wanted, neighbouring numbers tend to share their levels.
      for (std::uint32_t i = first; i < first + batch; ++i) {
        sources.push_back(VertexNumber{count == all ? i : shuffled(i, all, run.seed())});
      }
    });
  }

  VertexArray<double> from_chosen(Run& run) const {
    Sources chosen(run, sources_);
    return sum_dependencies(run, chosen.size(), [&](auto first, auto batch, auto& sources) {
      SourceWindow window;
      chosen.append(first, batch, window);
      for (std::size_t i = 0; i < batch; ++i) sources.push_back(window.starts[i][0].vertex);
    });
  }

  SourceFlags sources_{.list = "all"};
  std::optional<std::uint64_t> samples_;
  bool every_vertex_ = false;
};

}  // namespace

std::unique_ptr<Job> make_betweenness_job() { return std::make_unique<Betweenness>(); }

}  // namespace graphbsp
