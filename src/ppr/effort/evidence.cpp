#include "src/ppr/effort/evidence.hpp"

#include <algorithm>
#include <cmath>

namespace graphbsp::ppr {
namespace {

/// One deviation is a single sample of a vertex's error, so it is blended with the mean of all
/// candidates. This is its own share.
constexpr double kOwnShare = 0.33;
/// A vertex that expects this many walkers gets none with the Poisson chance e^-2, one in seven.
constexpr double kWalkersToBeSeen = 2;
/// In a row with fewer than K entries, one missed vertex can be a large share of the row. There a
/// vertex must expect this many times more walkers, and is missed one time in 20,000.
constexpr double kShortRowMargin = 5;
/// A candidate stands for at most so many others, or a lucky one would decide the verdict.
constexpr float kMostOverlooked = 10;

double mass_of(const Candidate& vertex) { return double{vertex.score} / vertex.factor; }

/// Those whose errors are like the ones at the cut.
std::span<const Candidate> near_the_top(std::span<const Candidate> candidates,
                                        const Promise& promise) {
  return candidates.first(std::min<std::size_t>(candidates.size(), 2 * promise.top + 30));
}

/// Sampling errors grow with the root of the mass. They are sums of few and uneven terms, so their
/// mean size tells more than their variance does.
class WalkErrors {
 public:
  WalkErrors(const AttemptFindings& findings, const Promise& promise)
      : findings_(findings), dispersion_(findings.selection.dispersion / findings.whole) {
    const auto near = near_the_top(findings.candidates, promise);
    for (const Candidate& vertex : near) shared_ += vertex.deviation / vertex.score / near.size();
    double count = 0;
    for (const Candidate& vertex : near) {
      if (!vertex.refined) continue;
      usual_refined_ += own_deviation(vertex) / std::sqrt(mass_of(vertex));
      ++count;
    }
    usual_refined_ /= std::max(count, 1.0);
  }

  double error(const Candidate& vertex) const {
    const double usual = (vertex.refined ? usual_refined_ : kMeanSize * std::sqrt(dispersion_)) *
                         std::sqrt(mass_of(vertex));
    return (kOwnShare * own_deviation(vertex) + (1 - kOwnShare) * usual) / kMeanSize;
  }
  /// Scores are shares of all visits, whose sum deviates too.
  double shared_error() const {
    return std::abs(shared_ - findings_.totals.visits.deviation / findings_.whole);
  }

  /// Refining tells a candidate's true mass, and so the chance that its count made it a candidate.
  /// For each that had one chance in n, n - 1 others did not make it (Horvitz and Thompson).
  float overlooked(const Candidate& vertex) const {
    if (!vertex.refined || dispersion_ == 0 || findings_.all_eligible) return 0;
    const double mass = mass_of(vertex);
    const double needed = std::max(findings_.selection.threshold / findings_.whole / vertex.factor,
                                   std::min(dispersion_, mean_drawn_share()) / 2);
    // A normal approximation, with a continuity correction of half a walker. The dispersion is that
    // of the low candidates. A vertex near the top gets more of its mass by even splits, so its
    // variance is smaller by this factor.
    constexpr double kSteadier = 0.6;
    const double z = (needed - dispersion_ / 2 - mass) / std::sqrt(kSteadier * dispersion_ * mass);
    return z < -4 ? 0 : std::min(1 / normal_tail(static_cast<float>(z)) - 1, kMostOverlooked);
  }

  double unseen_mass() const { return kWalkersToBeSeen * mean_drawn_share(); }

  /// Whether the row probably has every reachable vertex: almost all mass moved by even splits, and
  /// even the lowest candidate has too much mass to have been found by luck.
  bool seems_whole() const {
    constexpr double kLittle = 0.05;
    const auto& candidates = findings_.candidates;
    return findings_.totals.drawn <= kLittle * findings_.whole &&
           (candidates.empty() || mass_of(candidates.back()) > unseen_mass());
  }

 private:
  /// Leaves out the relative deviation that all candidates share, as it does not change their
  /// order.
  double own_deviation(const Candidate& vertex) const {
    return std::abs(vertex.deviation - shared_ * vertex.score) / vertex.factor;
  }
  /// A walker's share of all visits, as the mean over all mass that took random hops.
  double mean_drawn_share() const {
    const Totals& totals = findings_.totals;
    if (totals.drawn == 0) return 0;
    return findings_.effort.walker_mass() * totals.drawn_coarsely / totals.drawn / findings_.whole;
  }

  const AttemptFindings& findings_;
  double dispersion_;
  double shared_ = 0;  // the candidates' mean relative deviation
  double usual_refined_ = 0;
};

/// The residual mass is assumed to spread as that of the marginal pushes did (push_estimator.cpp).
/// Errors grow only with the root of the ratio of the two masses, since more mass spreads wider.
class PushErrors {
 public:
  PushErrors(const AttemptFindings& findings, const Promise& /*promise*/)
      : missing_(findings.totals.unsettled / findings.whole),
        per_marginal_(missing_ * findings.whole / (findings.totals.visits.deviation + 1.0)),
        per_edge_(
            std::max(findings.effort.epsilon, findings.totals.largest_residual / findings.whole)),
        returning_(findings.totals.returned / (findings.totals.returned + kWholeMass)) {}

  double error(const Candidate& vertex) const {
    constexpr double kSteepest = 16;
    // Where errors are in proportion to epsilon, a third as much is still to come. This has a
    // margin.
    constexpr double kToCome = 0.6;
    const double scale = kToCome * std::sqrt(std::clamp(per_marginal_, 1.0, kSteepest));
    return std::min(missing_, scale * vertex.deviation / vertex.factor);
  }
  static float overlooked(const Candidate& /*vertex*/) { return 0; }
  double unseen_mass() const {
    return std::min(missing_, per_edge_ * std::max(1.0, per_marginal_));
  }
  /// Some of the missing mass would come back from dead ends, and raise all scores alike.
  double shared_error() const {
    return std::min(1.0, returning_ * missing_ / std::max(1 - missing_, 0.01));
  }
  static bool seems_whole() { return false; }

 private:
  double missing_;
  double per_marginal_;
  double per_edge_;   // all that one edge can have held back
  double returning_;  // the share of all starts that came from dead ends
};

/// A deviation is a score's last change, scaled up for all the changes to come.
class SolverErrors {
 public:
  SolverErrors(const AttemptFindings& findings, const Promise& promise) {
    const auto near = near_the_top(findings.candidates, promise);
    for (const Candidate& vertex : near) shared_ += relative(vertex) / near.size();
    for (const Candidate& vertex : near)
      usual_ += std::abs(relative(vertex) - shared_) / near.size();
    // The candidates may all stand still for a pass, as along a chain, while others have not
    // settled. Large scores are usually far closer than the mean, so a part of it is enough.
    constexpr double kShareOfOverall = 0.25;
    usual_ = std::max(usual_, kShareOfOverall * findings.totals.overall_error / findings.whole);
    // Unsettled mass as large as the Kth score can spoil one entry, and the row may lose only few.
    unseen_ = findings.totals.unsettled / findings.whole /
              std::min(1.0, (1 - promise.precision) * promise.top);
  }

  double error(const Candidate& vertex) const {
    return mass_of(vertex) * std::max(std::abs(relative(vertex) - shared_), usual_);
  }
  static float overlooked(const Candidate& /*vertex*/) { return 0; }
  double unseen_mass() const { return unseen_; }
  double shared_error() const { return std::abs(shared_); }
  static bool seems_whole() { return false; }

 private:
  static double relative(const Candidate& vertex) {
    return std::clamp(double{vertex.deviation} / vertex.score, -1.0, 1.0);
  }

  double shared_ = 0;
  double usual_ = 0;
  double unseen_;
};

template <class Errors>
RowEvidence weigh(AttemptFindings findings, const Promise& promise,
                  std::vector<Estimate>& estimates) {
  std::span<const Candidate>& candidates = findings.candidates;
  const double best = candidates.empty() ? 0 : candidates.front().score;
  while (!candidates.empty() && candidates.back().score < kNegligibleShare * best) {
    candidates = candidates.first(candidates.size() - 1);
  }
  const Errors errors(findings, promise);
  estimates.clear();
  for (const Candidate& vertex : candidates) {
    if (mass_of(vertex) < kNegligibleScore) continue;
    estimates.push_back(
        {vertex.score,
         static_cast<float>((errors.error(vertex) + findings.rounding) * vertex.factor),
         errors.overlooked(vertex)});
  }
  const bool short_sample =
      findings.effort.method == PprMethod::kWalks && estimates.size() < promise.top;
  const double unseen_mass = errors.unseen_mass() * (short_sample ? kShortRowMargin : 1);
  const double unseen = std::max(findings.selection.threshold / findings.whole,
                                 unseen_mass * findings.largest_factor);
  // The solver's unsettled mass may also reach vertices that are candidates already.
  const bool nothing_unseen = findings.all_eligible && findings.effort.method != PprMethod::kExact;
  return {
      .estimates = estimates,
      .shared_error = errors.shared_error(),
      .blind_spot = nothing_unseen ? 0 : unseen,
      .negligible = std::max(kNegligibleShare * best, kNegligibleScore * findings.largest_factor),
      .seems_whole = errors.seems_whole()};
}

}  // namespace

Selection::Selection(std::span<const Candidate> candidates, std::size_t wanted) {
  if (candidates.size() >= wanted) threshold = candidates.back().score;
  // The lower half is like the vertices that were left out. Those higher up have more exact mass.
  const std::span<const Candidate> lower = candidates.subspan(candidates.size() / 2);
  for (const Candidate& vertex : lower) {
    const double deviation = double{vertex.deviation} / vertex.factor;
    dispersion += deviation * deviation / mass_of(vertex) / lower.size();
  }
}

RowEvidence weigh_evidence(const AttemptFindings& findings, const Promise& promise,
                           std::vector<Estimate>& estimates) {
  const PprMethod method = findings.effort.method;
  if (method == PprMethod::kWalks) return weigh<WalkErrors>(findings, promise, estimates);
  if (method == PprMethod::kPush) return weigh<PushErrors>(findings, promise, estimates);
  return weigh<SolverErrors>(findings, promise, estimates);
}

}  // namespace graphbsp::ppr
