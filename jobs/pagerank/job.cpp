// PageRank by power iteration, as LDBC Graphalytics defines it: scores start even, and in each
// iteration every vertex shares its score out among its out-edges, in proportion to their weights.
//
// A run to a tolerance extrapolates where it has become slow: see convergence.hpp.
//
// Each vertex sums what arrives in the order of the senders' internal numbers, and the global sums
// are exact, so the scores have the same bits on any ranks and threads.
#include <cmath>
#include <optional>

#include "graphbsp/vertex/out_weights.hpp"
#include "graphbsp/vertex/program.hpp"
#include "jobs/pagerank/convergence.hpp"

namespace graphbsp {
namespace {

using pagerank::ChangeSum;
using pagerank::Extrapolation;

enum class Dangling { kSpread, kDrop };
enum class Scale { kOne, kVertices };

struct ShareScore {
  using Combine = Sum<double>;

  VertexArray<double>& score;
  const OutWeights& out_weights;
  double damping;
  bool measures_change;
  double teleport = 0;
  double step_size = 1;
  ChangeSum change{};
  Aggregate<Sum<double>> at_dead_ends{};

  double send(Vertex from) const {
    const Weight total = out_weights[from];
    return score[from] / (total > 0 ? total : 1);
  }
  double along(double share, Weight weight) const { return share * weight; }
  bool receive(Vertex to, double arriving) {
    double next = teleport + damping * arriving;
    if (measures_change) change.add(std::abs(next - score[to]));
    if (step_size != 1) next = score[to] + step_size * (next - score[to]);
    if (out_weights[to] == 0) at_dead_ends.add(next);
    score[to] = next;
    return false;
  }
};

class PageRank : public Job {
 public:
  JobInfo info() const override {
    return {"pagerank", "Each vertex's PageRank", "--graph wiki-Vote.txt --output pagerank.h5"};
  }

  void declare(Options& options) override {
    options.add("--damping", damping_, "The chance of following an edge").at_least(0).at_most(1);
    options.add("--iterations", iterations_, "Run exactly this many iterations");
    options.add("--tolerance", tolerance_, "Stop at this L1 change in scores of scale one")
        .above(0);
    options.add_choice("--dangling", dangling_, {"spread", "drop"},
                       "What becomes of a dead end's score");
    options.add_choice("--scale", scale_, {"one", "vertices"},
                       "What the scores sum to at the start");
  }

  void check(Options& options, GraphOptions& graph) override {
    options.at_most_one({"--iterations", "--tolerance"});
    if (iterations_) options.forget("--tolerance");
    if (damping_ == 1 && !iterations_) {
      throw bad_input("with --damping 1 the scores need not converge: give --iterations");
    }
    as_toy_graph_ = graph.expected_edges.has_value();
    if (!as_toy_graph_) return;
    if (!graph.format) graph.format = GraphFormat::kBinDegree;
    graph.keep_duplicates = true;
    if (!options.given("--dangling")) dangling_ = Dangling::kDrop;
    if (!options.given("--scale")) scale_ = Scale::kVertices;
  }

  Footprint footprint(const GraphShare& share) const override {
    return VertexArray<double>::footprint(share) + OutWeights::footprint(share) +
           temporary(Spread<ShareScore>::footprint_from_all(share)) + result_footprint(share, 1);
  }

  void run(Run& run) override {
    if (as_toy_graph_) {
      run.note(
          "--edgeNum asks for toy-graph's kind of answer: the defaults are --format bin-degree "
          "--dangling drop --scale vertices --keep-duplicates");
    }
    const VertexArray<double> score = iterate(run);
    const double factor = scale_ == Scale::kVertices ? run.graph().facts().vertices : 1;
    // Under a loose tolerance, an extrapolation can leave a score below zero.
    run.write({{"score", [&](Vertex vertex) { return factor * std::max(score[vertex], 0.0); }}});
  }

 private:
  /// The change shrinks by the damping in each iteration, from 2 at most, but for one extrapolation
  /// that fails. Past this many, only rounding can keep it above the tolerance.
  double iteration_limit() const {
    if (iterations_) return *iterations_;
    const double most = 2 * Extrapolation::greatest_loss(damping_);
    return std::max(1.0,
                    std::ceil((std::log(tolerance_) - std::log(most)) / std::log(damping_)) + 1);
  }

  VertexArray<double> iterate(Run& run) const {
    const Graph& graph = run.graph();
    const double vertices = graph.facts().vertices;
    VertexEngine engine(graph);
    VertexArray<double> score(graph, 1 / vertices);
    const OutWeights out_weights(graph);
    ShareScore rule{score, out_weights, damping_, !iterations_};
    Spread spread(engine, rule);

    for_each_vertex(graph, [&](Vertex vertex) {
      if (out_weights[vertex] == 0) rule.at_dead_ends.add(score[vertex]);
    });
    double at_dead_ends = rule.at_dead_ends.take(run.comm());
    // One value of a checkpoint. Those of release 0.1.0 hold its first member alone.
    struct {
      std::uint64_t done = 0;
      double change = 2;
      Extrapolation extrapolation;
    } position;
    const double limit = iteration_limit();
    const auto iteration = [&] {
      const double stranded = dangling_ == Dangling::kSpread ? at_dead_ends : 0;
      rule.teleport = (1 - damping_ + damping_ * stranded) / vertices;
      rule.step_size = position.extrapolation.step_size(damping_);
      rule.change.expect_about(std::max(position.change, tolerance_));
      spread.from_all();
      at_dead_ends = rule.at_dead_ends.take(run.comm());
      run.set_progress(++position.done, limit);
      if (iterations_) return position.done < limit;
      const double change = position.change = rule.change.take(run.comm());
      position.extrapolation.observe(change, damping_);
      run.set_progress(std::log(2 / std::max(change, tolerance_)), std::log(2 / tolerance_));
      return rule.step_size != 1 || (position.done < limit && change >= tolerance_);
    };
    State state;
    state.per_vertex(score).replicated(at_dead_ends, position);
    if (limit > 0) run.loop(state, iteration);
    run.set_attribute("iterations", static_cast<std::int64_t>(position.done));
    return score;
  }

  double damping_ = 0.85;
  std::optional<std::uint32_t> iterations_;
  double tolerance_ = 1e-9;
  Dangling dangling_ = Dangling::kSpread;
  Scale scale_ = Scale::kOne;
  bool as_toy_graph_ = false;
};

}  // namespace

std::unique_ptr<Job> make_pagerank_job() { return std::make_unique<PageRank>(); }

}  // namespace graphbsp
