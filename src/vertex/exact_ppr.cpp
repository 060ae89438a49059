// Each source has a lane in every vertex's scores, and one pass over the edges serves all lanes. A
// lane's arithmetic involves no other lane, and it stands still once it has converged.
#include "graphbsp/vertex/exact_ppr.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "graphbsp/vertex/footprint.hpp"
#include "graphbsp/vertex/spread.hpp"

namespace graphbsp {
namespace {

/// The batch sizes that have a kernel.
constexpr std::size_t width_for(std::size_t batch) {
  return batch <= 1 ? 1 : batch <= 4 ? 4 : ExactPpr::kMaxBatch;
}

/// Measuring the change costs about as much as following a vertex's edges.
constexpr std::uint64_t kCheckEvery = 4;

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

/// Sums that stay below 8 in magnitude, in fixed point so that their order does not matter.
template <std::size_t kWidth>
class LaneSums {
 public:
  void add(const Lanes<kWidth>& terms) {
    Sums& sums = sums_.mine();
    for (std::size_t i = 0; i < kWidth; ++i)
      sums[i] += static_cast<std::int64_t>(terms.at[i] * kOne);
  }

  /// Collective.
  Lanes<kWidth> take(Communicator& comm) {
    Sums all{};
    sums_.for_each([&](Sums& sums) {
      for (std::size_t i = 0; i < kWidth; ++i) all[i] += std::exchange(sums[i], 0);
    });
    comm.sum_each(all);
    Lanes<kWidth> total;
    for (std::size_t i = 0; i < kWidth; ++i) total.at[i] = static_cast<std::int64_t>(all[i]) / kOne;
    return total;
  }

 private:
  using Sums = std::array<std::uint64_t, kWidth>;
  static constexpr double kOne = 0x1p60;
  PerThread<Sums> sums_;
};

template <std::size_t kWidth>
struct Step {
  using Scores = Lanes<kWidth>;
  using Combine = Sum<Scores>;

  Scores* scores;
  const OutWeights& out_weights;
  Bitset is_start;
  std::map<Vertex, Scores> starts{};
  // The new score is follow * arriving + back * start + stay * old.
  Scores follow{};
  Scores back{};
  Scores stay{};
  bool measuring = false;
  LaneSums<kWidth> change{};
  LaneSums<kWidth> at_dead_ends{};

  Scores send(Vertex from) const {
    const Weight total = out_weights[from];
    return scores[raw(from)] * (total > 0 ? 1 / total : 0);
  }
  Scores along(const Scores& share, Weight weight) const { return share * weight; }
  bool receive(Vertex to, const Scores& arriving) {
    Scores& score = scores[raw(to)];
    Scores next = follow * arriving + stay * score;
    if (is_start.test(raw(to))) next = next + back * starts.find(to)->second;
    if (measuring) {
      Scores distance;
      for (std::size_t i = 0; i < kWidth; ++i) distance.at[i] = std::abs(next.at[i] - score.at[i]);
      change.add(distance);
    }
    if (out_weights[to] == 0) at_dead_ends.add(next);
    score = next;
    return false;
  }
};

}  // namespace

std::uint64_t ExactPpr::fixed_bytes(const GraphShare& share, std::size_t batch) {
  const std::uint64_t lanes = width_for(batch) * sizeof(double);
  const std::uint64_t per_vertex = lanes + 4 + (share.graph.weighted() ? sizeof(Weight) : 0);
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
  const std::size_t room = memory::available() + scores_.capacity() * sizeof(double);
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
  scores_.assign(std::size_t{graph.local_count()} * kWidth, 0);
  Step<kWidth> step{reinterpret_cast<Lanes<kWidth>*>(scores_.data()), out_weights_,
                    Bitset(graph.local_count())};
  for (std::size_t lane = 0; lane < batch.size(); ++lane) {
    for (const auto& [number, share] : batch[lane]) {
      if (graph.owns(number)) step.starts[graph.local(number)].at[lane] += share;
    }
  }
  for (const auto& [vertex, shares] : step.starts) {
    step.is_start.set(raw(vertex));
    step.scores[raw(vertex)] = shares;
    if (out_weights_[vertex] == 0) step.at_dead_ends.add(shares);
  }

  // Each iteration shrinks the error by `damping` at least, so the error is under 2 damping^k, and
  // under the last change times damping / restart.
  const double damping = 1 - restart_;
  Spread spread(engine_, step);
  std::size_t moving = batch.size();
  std::uint64_t iterations = 0;
  for (double bound = 2; moving > 0 && bound > tolerance_; bound *= damping) {
    const Lanes<kWidth> stranded = step.at_dead_ends.take(graph.comm());
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      const double moves = 1 - step.stay.at[lane];
      step.follow.at[lane] = moves * damping;
      step.back.at[lane] = moves * (restart_ + damping * stranded.at[lane]);
    }
    step.measuring = ++iterations % kCheckEvery == 0;
    spread.from_all();
    if (!step.measuring) continue;
    const Lanes<kWidth> change = step.change.take(graph.comm());
    for (std::size_t lane = 0; lane < batch.size(); ++lane) {
      if (step.stay.at[lane] == 1 || change.at[lane] * damping > tolerance_ * restart_) continue;
      step.stay.at[lane] = 1;
      --moving;
    }
  }
  return iterations;
}

}  // namespace graphbsp
