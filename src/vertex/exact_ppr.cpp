// Each source has a lane in every vertex's scores, and one pass over the edges serves all lanes. A
// lane's arithmetic involves no other lane, and it stands still once it has converged.
//
// Walks simply end at a dead end: y = restart * start + damping * P y. Sending them back would only
// scale y, so that is done last, and dead ends get their scores in one final pass.
#include "graphbsp/vertex/exact_ppr.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "graphbsp/vertex/aggregate.hpp"
#include "graphbsp/vertex/footprint.hpp"
#include "graphbsp/vertex/spread.hpp"
#include "src/vertex/convergence.hpp"

namespace graphbsp {
namespace {

/// The batch sizes that have a kernel.
constexpr std::size_t width_for(std::size_t batch) {
  return batch <= 1 ? 1 : batch <= 4 ? 4 : ExactPpr::kMaxBatch;
}

template <std::size_t kWidth>
struct Lanes {
  std::array<double, kWidth> at{};

  friend Lanes operator+(Lanes a, const Lanes& b) {
    for (std::size_t i = 0; i < kWidth; ++i) a.at[i] += b.at[i];
    return a;
  }
  friend Lanes operator*(Lanes a, const Lanes& b) {
    for (std::size_t i = 0; i < kWidth; ++i) a.at[i] *= b.at[i];
    return a;
  }
  friend Lanes operator*(Lanes a, double factor) {
    for (double& value : a.at) value *= factor;
    return a;
  }
};

/// Multiples of 2^-51 add up exactly as far as 4, so below that their order does not matter.
template <std::size_t kWidth>
struct GridSum : Sum<Lanes<kWidth>> {
  static constexpr bool kOrderFree = true;
  static constexpr double kRounding = 0x1p-52;
  static double on_grid(double term) { return term + 2 - 2; }
};

template <std::size_t kWidth>
struct Step {
  using Scores = Lanes<kWidth>;
  using Combine = Sum<Scores>;
  enum class Pass { kPlain, kMeasuring, kFinal };

  const OutWeights& out_weights;
  double damping;
  Scores* current;
  Scores* other;  // has the iterate before, and gets the one after
  Bitset is_start;
  std::map<Vertex, Scores> restarts{};
  // The next iterate is advance * (the equation's right side) + recall * (the one before).
  Scores advance{};
  Scores recall{};
  Pass pass = Pass::kPlain;
  Scores per_unit{};
  Aggregate<GridSum<kWidth>> residual{};
  std::array<Aggregate<Sum<double>>, kWidth> totals{};

  Scores send(Vertex from) const {
    const Weight total = out_weights[from];
    return current[raw(from)] * (total > 0 ? damping / total : 0);
  }
  Scores along(const Scores& share, Weight weight) const { return share * weight; }
  bool wants(Vertex to) const { return pass == Pass::kFinal || out_weights[to] > 0; }
  bool receive(Vertex to, Scores right_side) {
    if (is_start.test(raw(to))) right_side = right_side + restarts.find(to)->second;
    other[raw(to)] = advance * right_side + recall * other[raw(to)];
    if (pass == Pass::kMeasuring) measure(right_side, current[raw(to)]);
    if (pass == Pass::kFinal) finish(right_side, other[raw(to)]);
    return false;
  }

  void measure(const Scores& right_side, const Scores& iterate) {
    Scores terms;
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      const double term = std::abs(right_side.at[lane] - iterate.at[lane]) * per_unit.at[lane];
      terms.at[lane] = GridSum<kWidth>::on_grid(term);
    }
    residual.add(terms);
  }

  [[gnu::noinline]] void finish(const Scores& right_side, Scores& result) {
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      result.at[lane] = std::max(0.0, right_side.at[lane]);
      totals[lane].add(result.at[lane]);
    }
  }
};

}  // namespace

std::uint64_t ExactPpr::fixed_bytes(const GraphShare& share, std::size_t batch) {
  const std::uint64_t lanes = width_for(batch) * sizeof(double);
  const std::uint64_t per_vertex = 2 * lanes + 4 + (share.graph.weighted() ? sizeof(Weight) : 0);
  return share.vertices * per_vertex + pull_bytes(share, lanes);
}

std::uint64_t ExactPpr::bytes_per_edge(const GraphShare& share) {
  return 4 + raw(share.graph.weights);
}

ExactPpr::ExactPpr(const Graph& graph, double restart, double tolerance)
    : engine_(graph), out_weights_(graph), restart_(restart), tolerance_(tolerance) {}

std::size_t ExactPpr::batch_size(std::size_t spare_bytes) {
  const Graph& graph = engine_.graph();
  const GraphShare share{graph.facts(), graph.comm().size(), graph.local_count(),
                         graph.out_edges().edge_count()};
  if (graph.out_edges().residence() == Residence::kMemory && !engine_.has_in_edges(true)) {
    spare_bytes += share.edges * bytes_per_edge(share);
  }
  const std::size_t room = memory::available() + 2 * scores_.capacity() * sizeof(double);
  std::size_t batch = kMaxBatch;
  while (batch > 1 && fixed_bytes(share, batch) + spare_bytes > room) batch /= 4;
  return graph.comm().min(batch);
}

std::uint64_t ExactPpr::solve(std::span<const StartDistribution> batch) {
  width_ = width_for(batch.size());
  if (width_ == 1) return iterate<1>(batch);
  return width_ == 4 ? iterate<4>(batch) : iterate<kMaxBatch>(batch);
}

template <std::size_t kWidth>
std::uint64_t ExactPpr::iterate(std::span<const StartDistribution> batch) {
  const Graph& graph = engine_.graph();
  using Scores = Lanes<kWidth>;
  using Pass = typename Step<kWidth>::Pass;
  for (Buffer<double>* array : {&spare_, &scores_}) array->assign(graph.local_count() * kWidth, 0);
  const double damping = 1 - restart_;
  Step<kWidth> step{out_weights_, damping, reinterpret_cast<Scores*>(spare_.data()),
                    reinterpret_cast<Scores*>(scores_.data()), Bitset(graph.local_count())};
  for (std::size_t lane = 0; lane < batch.size(); ++lane) {
    for (const auto& [number, share] : batch[lane]) {
      if (!graph.owns(number)) continue;
      const Vertex vertex = graph.local(number);
      step.is_start.set(raw(vertex));
      step.current[raw(vertex)].at[lane] += share;
      step.restarts[vertex].at[lane] += restart_ * share;
    }
  }

  // An iterate's error is at most its residual / restart, and scaling y, whose sum is at least
  // restart, can double that share.
  const double goal = tolerance_ * restart_ * restart_ / 2;
  const double rounding = GridSum<kWidth>::kRounding * graph.facts().vertices;
  Spread spread(engine_, step);
  std::vector lanes(batch.size(), Convergence(damping, goal, graph.facts().undirected));
  std::uint64_t done = 0;
  for (;; ++done) {
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      step.advance.at[lane] = lanes[lane].relaxation();
      step.recall.at[lane] = 1 - lanes[lane].relaxation();
      step.per_unit.at[lane] = 1 / lanes[lane].unit();
    }
    const bool measuring = done > 0 && done % Convergence::kMeasureEvery == 0;
    step.pass = measuring ? Pass::kMeasuring : Pass::kPlain;
    spread.from_all();
    for (Convergence& lane : lanes) lane.passed();
    if (measuring) {
      const Scores residual = step.residual.take(graph.comm());
      for (std::size_t lane = 0; lane < batch.size(); ++lane)
        lanes[lane].measured(residual.at[lane] + rounding);
      if (std::ranges::all_of(lanes, &Convergence::at_rest)) break;
    }
    std::swap(step.current, step.other);
  }

  step.pass = Pass::kFinal;
  spread.from_all();
  Scores scale;
  for (std::size_t lane = 0; lane < batch.size(); ++lane) {
    scale.at[lane] = step.totals[lane].take(graph.comm());
  }
  for_each_vertex(graph, [&](Vertex vertex) {
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      step.other[raw(vertex)].at[lane] /= scale.at[lane];
    }
  });
  return done + 2;
}

}  // namespace graphbsp
