#include "src/ppr/reduce/ranking.hpp"

#include <algorithm>
#include <cmath>

namespace graphbsp::ppr {
namespace {

/// The errors of push and of the solver are bounded with a wide margin, so their rows are better
/// than they expect. Aiming this high keeps the estimate close to the truth, for little more work.
constexpr double kLeastAimWithoutSampling = 0.98;

}  // namespace

Ranking::Ranking(Context& context)
    : context(context),
      factors(context.graph, context.options),
      shortlister(context.graph, factors),
      finished(context.graph, context.options.top) {}

void Ranking::release_of(std::size_t thread) {
  context.workspaces[thread] = {};
  shortlister.release(thread);
  if (refiner) refiner->release(thread);
}

void Ranking::release() {
  for (std::size_t thread = 0; thread < spaces_.size(); ++thread) release_of(thread);
}

Verdict Ranking::judge(const AttemptFindings& findings) {
  const PprOptions& options = context.options;
  if (options.method == PprMethod::kExact) return {1, 1};
  const bool sampled = findings.effort.method == PprMethod::kWalks;
  const Promise promise{
      .top =
          std::clamp<std::uint64_t>(factors.eligible() - findings.totals.excluded, 1, options.top),
      .precision = options.precision,
      .aim = sampled ? options.precision : std::max(options.precision, kLeastAimWithoutSampling)};
  const RowEvidence evidence = weigh_evidence(findings, promise, spaces_.mine().estimates);
  return findings.effort.final ? Verdict{promise.expected_share(evidence), 1}
                               : promise.judge(evidence);
}

Shortfall Ranking::describe_shortfall(const Attempt& attempt, const AttemptFindings& findings,
                                      double excess) const {
  const Totals& totals = findings.totals;
  Shortfall shortfall{{attempt.row, attempt.effort},
                      excess,
                      static_cast<double>(totals.even_hops),
                      static_cast<double>(totals.random_hops),
                      0,
                      (totals.drawn_coarsely + 1.0) / (totals.drawn + 1.0)};
  if (attempt.effort.method == PprMethod::kPush) {
    // Only the mass that has not arrived yet can make further hops.
    const double missing = totals.unsettled / findings.whole;
    shortfall.scaling_hops = missing * push_hops(attempt.effort.epsilon, context.options.restart);
  }
  for (const Candidate& vertex : findings.candidates) {
    if (vertex.refined != 0) shortfall.refined_edges += vertex.in_degree;
  }
  return shortfall;
}

bool Ranking::conclude(const Attempt& attempt, const Totals& totals, const Selection& selection,
                       Buffer<Candidate>& candidates) {
  const Effort& effort = attempt.effort;
  const auto whole = static_cast<double>(effort.method == PprMethod::kWalks ? totals.visits.mass
                                         : effort.method == PprMethod::kPush
                                             ? std::llround(kWholeMass / context.options.restart)
                                             : static_cast<Mass>(kWholeMass));
  const bool upper_estimates = effort.method == PprMethod::kExact && !context.options.tolerance;
  for (Candidate& vertex : candidates) {
    if (upper_estimates) vertex.score -= std::clamp(vertex.deviation, 0.0F, vertex.score);
    vertex.score = static_cast<float>(vertex.score / whole);
    vertex.deviation = static_cast<float>(vertex.deviation / whole);
  }
  const bool all_eligible = candidates.size() == factors.eligible() - totals.excluded;
  const auto unranked = [&](const Candidate& vertex) {
    return vertex.score == 0 || vertex.score < factors.least_score() * vertex.factor;
  };
  candidates.truncate(std::remove_if(candidates.begin(), candidates.end(), unranked));
  sorter().sort(candidates);

  // Each hop may lose a unit of mass, and a vertex gathers the losses of many edges and steps.
  constexpr double kLostUnits = 16;
  const double rounding =
      effort.method == PprMethod::kExact ? 0 : kLostUnits / context.options.restart / whole;
  const AttemptFindings findings{effort, totals,   selection,         candidates,
                                 whole,  rounding, factors.largest(), all_eligible};
  const Verdict verdict = judge(findings);
  if (verdict.excess > 1) {
    spaces_.mine().shortfalls.push_back(describe_shortfall(attempt, findings, verdict.excess));
  } else {
    finished.add({attempt.row, whole / effort.walker_mass(), verdict.share}, candidates);
  }
  return verdict.excess <= 1;
}

Buffer<Shortfall> Ranking::take_shortfalls() {
  Buffer<Shortfall> mine;
  spaces_.for_each([&](Space& space) { mine.append(std::exchange(space.shortfalls, {})); });
  Buffer<Shortfall> all = all_gather<Shortfall>(context.graph.comm(), mine).records;
  std::sort(all.begin(), all.end(),
            [](const Shortfall& a, const Shortfall& b) { return a.attempt.row < b.attempt.row; });
  return all;
}

}  // namespace graphbsp::ppr
