// bench/precision.py gives the times and the precision by which to refit these constants. Only
// arithmetic and square roots are used here: a last bit that differed between CPUs could change a
// whole number of walks.
#include "src/ppr/effort/ladder.hpp"

#include <algorithm>
#include <cmath>

#include "src/ppr/solve/convergence.hpp"

namespace graphbsp::ppr {
namespace {

// Nanoseconds, as measured on one core with the graph beyond its cache.
constexpr double kHopCost = 22;
constexpr double kRefinedEdgeCost = 0.6;
constexpr double kCandidateCost = 100;
// For one source and one pass of the solver, in a full batch.
constexpr double kCachedEdgeCost = 0.05;
constexpr double kUncachedEdgeCost = 0.16;
constexpr double kSolverVertexCost = 0.6;
/// The scores of this many vertices are beyond the cache.
constexpr double kUncachedVertices = 3e5;

/// The first attempt's hops for the top 100 at a precision of 0.95.
constexpr double kUsualHops = 14000;
/// With fewer walks, the deviations say little about the error.
constexpr double kFewestWalks = 200;
constexpr std::uint64_t kFewestCandidates = 200;
/// An attempt that only just suffices on average would fail half of the time.
constexpr double kJumpMargin = 1.2;
constexpr double kSmallestJump = 2;
/// An attempt that goes on from the earlier walks wastes nothing, so it can take a smaller step.
constexpr double kSmallestStep = 1.5;
/// Where the mass stays on few vertices, walkers are cut finer than this, and errors fall much
/// faster within one large attempt than over several small ones. Such a row starts afresh.
constexpr double kCoarseWalkers = 0.5;

double to_the_five_quarters(double x) { return x * std::sqrt(std::sqrt(x)); }

/// Passes until errors have shrunk a good deal further than the precision asks. Graphs of many
/// edges a vertex mix in a few dozen steps whatever the restart; roads and meshes do not.
double solver_passes(const PprOptions& options, const GraphFacts& graph, bool bipartite) {
  const bool mixes_slowly = graph.edges < 6 * graph.vertices;
  const double most_passes = mixes_slowly ? 1000 : 24;
  const double damping = 1 - options.restart;
  const double rate = mixes_slowly && !graph.undirected ? damping : chebyshev_rate(damping);
  double passes = 2;
  for (double error = 10; error > 1 - options.precision && passes < most_passes; error *= rate) {
    ++passes;
  }
  return bipartite ? passes / 2 : passes;
}

double pass_cost(const GraphFacts& graph, const GraphTraits& traits) {
  const double uncached = std::min(1.0, graph.vertices / kUncachedVertices);
  const double whole =
      (kCachedEdgeCost + uncached * (kUncachedEdgeCost - kCachedEdgeCost)) * graph.edges +
      kSolverVertexCost * graph.vertices;
  // Not all sources of a batch share their component.
  constexpr double kComponentsABatch = 2;
  const double reached =
      kComponentsABatch * traits.component_edges.value_or(graph.edges) / (graph.edges + 1);
  return whole * std::clamp(reached, 1.0 / 64, 1.0);
}

}  // namespace

Ladder::Ladder(const PprOptions& options, const GraphFacts& graph, const GraphTraits& traits)
    : options_(options),
      graph_(graph),
      top_(std::clamp<std::uint64_t>(std::min(traits.eligible, graph.vertices), 1, options.top)),
      solver_cost_(solver_passes(options, graph, traits.bipartite) * pass_cost(graph, traits)) {
  first_ = options.fixed_effort() ? fixed() : opening();
  // An attempt's visits must fit in memory. This many take about what the solver does.
  constexpr double kMostJump = 64;
  most_hops_ = std::max(graph.vertices / 4.0, kMostJump * first_.hops);
  most_hops_ = std::max(std::min(most_hops_, solver_cost_ / kHopCost), first_.hops);
  if (options.method != PprMethod::kAuto) return;
  // Walks may fail to reach the precision, so they are tried only if they cost a small part of
  // solving.
  constexpr double kWorthTrying = 0.4;
  if (top_ == graph.vertices || cost(first_) > kWorthTrying * solver_cost_) first_ = solver(top_);
}

std::uint64_t Ladder::usual_candidates() const { return std::max(2 * top_, kFewestCandidates); }

Effort Ladder::fixed() const {
  Effort effort{.method = options_.method, .candidates = usual_candidates(), .final = true};
  if (options_.method == PprMethod::kWalks) {
    effort.walks = *options_.walks;
    const double steps =
        std::min(1 / options_.restart, options_.max_steps.value_or(UINT32_MAX) + 1.0);
    // Walkers on one vertex merge into a group, so even billions of walks cost a bounded amount for
    // each vertex.
    effort.hops = std::min<double>(effort.walks, 64.0 * graph_.vertices) * steps;
  } else if (options_.method == PprMethod::kPush) {
    effort.epsilon = *options_.epsilon;
    effort.hops = push_hops(effort.epsilon, options_.restart);
  } else {
    effort.candidates = top_;
  }
  return effort;
}

// An estimate's relative error at the cut goes with the root of K over the hops. The ties that the
// promise allows make the hops grow more slowly than the square of the precision asked.
Effort Ladder::opening() const {
  constexpr double kSmallestTop = 50;  // a smaller one has no room for a wrong entry
  const double restart = options_.restart;
  const double strictness = std::max(0.05 / (1 - options_.precision), 0.6);
  // Longer walks spend more of their hops far from the top.
  const double length = std::max(0.15 / restart, 1.0);
  const double hops = kUsualHops * to_the_five_quarters(strictness) * length /
                      std::sqrt(std::sqrt(length)) * std::max<double>(top_, kSmallestTop) / 100;
  Effort effort{.method = options_.method, .candidates = usual_candidates()};
  // Cap a larger than usual first attempt at half the solver's cost, as that effort is lost if the
  // row ends up there.
  effort.hops = std::min(hops, std::max(kUsualHops, solver_cost_ / kHopCost / 2));
  if (options_.method == PprMethod::kPush) {
    effort.epsilon = push_hops(1, restart) / effort.hops;
    return effort;
  }
  effort.method = PprMethod::kWalks;
  const double hops_a_walk = std::max(1 - restart, 1e-4) / restart;
  effort.walks = static_cast<std::uint64_t>(
      std::clamp<double>(effort.hops / hops_a_walk, kFewestWalks, PprOptions::kMaxWalks));
  effort.hops = effort.walks * hops_a_walk;
  return effort;
}

// The solver's errors are smooth, so few vertices from far below the cut can pass it.
Effort Ladder::solver(std::uint64_t top) {
  return {.method = PprMethod::kExact, .candidates = top + top / 2 + 16};
}

Effort Ladder::largest() const {
  Effort effort = first_;
  if (effort.final || effort.method == PprMethod::kExact) return effort;
  const double growth = most_hops_ / effort.hops;
  effort.hops = most_hops_;
  effort.epsilon /= growth;
  effort.candidates *= 4;
  return effort;
}

double Ladder::cost(const Effort& effort) const {
  return effort.method == PprMethod::kExact ? solver_cost_ : cost(Work::of(effort));
}

double Ladder::cost(const Work& work) {
  return kHopCost * work.hops + kCandidateCost * work.candidates;
}

Effort Ladder::next(const Shortfall& shortfall) const {
  Effort effort = shortfall.attempt.effort;
  const bool walks = effort.method == PprMethod::kWalks;
  // Errors fall only with the root of the effort, but ties and a better choice of candidates help.
  // The power of 1.25 is fitted: a jump that falls short costs less than one that overshoots.
  double needed = kJumpMargin * to_the_five_quarters(shortfall.excess);
  const bool goes_on = walks && shortfall.fineness >= kCoarseWalkers;
  const double smallest_jump = goes_on ? kSmallestStep : kSmallestJump;
  needed = std::max(needed, smallest_jump);
  // Each attempt refines its candidates again. Where that is most of the cost, aim higher, to avoid
  // yet another attempt.
  const double refining = kRefinedEdgeCost * shortfall.refined_edges;
  needed *= 1 + 1.5 * refining / (refining + kHopCost * shortfall.scaling_hops * needed + 1);
  const double hops = shortfall.fixed_hops + shortfall.scaling_hops;
  const double affordable = (most_hops_ - 1 - shortfall.fixed_hops) / (shortfall.scaling_hops + 1);
  const double jump = std::min(needed, affordable);

  // If most hops were even splits, the mass stays on few vertices. More walks then merge into the
  // same groups, so hops are expected to grow only with the root of the effort.
  const bool local = shortfall.scaling_hops < shortfall.fixed_hops;
  const double expected_hops =
      shortfall.fixed_hops + shortfall.scaling_hops * (local ? std::sqrt(needed) : needed);
  const double more_candidates = std::min(std::sqrt(std::sqrt(jump)), 2.0);
  const double expected_cost =
      kHopCost * std::max(expected_hops, hops) + refining * more_candidates;
  const bool exhausted =
      shortfall.scaling_hops == 0 ||
      (walks ? effort.walks == PprOptions::kMaxWalks : effort.epsilon == PprOptions::kFinest);
  // The solver is sure to succeed, and another attempt is not.
  constexpr double kWorthRisking = 0.5;
  if (exhausted || jump < smallest_jump || expected_cost > kWorthRisking * solver_cost_) {
    return solver(top_);
  }

  if (walks) {
    effort.earlier_walks = goes_on ? effort.walks : 0;
    effort.walks =
        static_cast<std::uint64_t>(std::min<double>(effort.walks * jump, PprOptions::kMaxWalks));
  } else {
    effort.epsilon = std::max(effort.epsilon / jump, PprOptions::kFinest);
  }
  effort.hops = 1 + shortfall.fixed_hops + shortfall.scaling_hops * jump;
  effort.candidates = std::min(static_cast<std::uint64_t>(effort.candidates * more_candidates),
                               largest().candidates);
  return effort;
}

}  // namespace graphbsp::ppr
