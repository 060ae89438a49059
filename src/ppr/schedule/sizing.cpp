#include "src/ppr/schedule/sizing.hpp"

#include <algorithm>

#include "src/ppr/estimate/estimator.hpp"
#include "src/ppr/reduce/candidate.hpp"

namespace graphbsp::ppr {
namespace {

/// A cohort's walkers on two ranks: enough to hide the start of each kernel, and within the cache.
constexpr double kCohortWalkers = 30000;
/// Ranking a source costs as much memory as this many walkers.
constexpr double kSourceOverhead = 512;
constexpr double kPushCohort = 8;
/// With edges on disk, each cohort visits each block.
constexpr double kDiskCohortFactor = 8;
/// Walkers pile up on hubs, so a rank is sized for this many times its even share.
constexpr double kSkew = 8;
/// The longest of a cohort's walks, in mean lengths.
constexpr double kLifetime = 12;
/// The share of its worst-case memory that an attempt usually takes. Groups save about half of the
/// visits.
constexpr double kUsualShare = 0.35;
constexpr std::size_t kMaxRows = 1 << 20;
constexpr double kMaxRowBytes = 48 * kMiB;  // a rank's share of a window

std::size_t at_least_one(double count) {
  return static_cast<std::size_t>(std::clamp(count, 1.0, 1e9));
}

}  // namespace

Sizing::Sizing(const PprOptions& options, const GraphShare& share, int threads, bool on_disk,
               std::uint64_t spare)
    : restart_(options.restart),
      top_(options.top),
      graph_(share.graph),
      ranks_(share.ranks),
      vertices_(share.vertices),
      hub_edges_(options.excludes_neighbors() ? share.hub_edges : 0),
      has_factors_(options.normalize != 0 || options.eligible),
      has_reserve_(!options.fixed_effort()),
      threads_(threads),
      on_disk_(on_disk),
      spare_(static_cast<double>(spare)) {}

Footprint Sizing::window_footprint(std::uint64_t rows) const {
  // Every rank has each row's start and planned attempt. Finished rows also wait to be sent.
  constexpr std::uint64_t kPlannedBytes = 32 + 2 * sizeof(PlannedAttempt);
  // A hub's neighbours are sent to their owners, and kept there for as long as its attempt.
  // They are among the leaders until the shortlist drops them.
  constexpr std::uint64_t kExcludedBytes = 4 * sizeof(VertexNumber) + 6 * sizeof(Visit);
  return {.fixed_bytes = row_bytes() * (ranks_ > 1 ? 3 : 1),
          .optional_bytes = rows / ranks_ * row_bytes() + rows * kPlannedBytes,
          .reserve_bytes = hub_edges_ * kExcludedBytes};
}

Footprint Sizing::attempts_footprint(const Effort& effort, std::uint64_t rows) const {
  const double least = attempt_bytes(effort) + threads_ * workspace_bytes(effort);
  const double usual = usual_bytes(effort, rows) + kUsualShare * threads_ * workspace_bytes(effort);
  return {.fixed_bytes = static_cast<std::uint64_t>(std::min(least, usual)),
          .optional_bytes = static_cast<std::uint64_t>(std::max(0.0, usual - least)),
          .reserve_bytes = static_cast<std::uint64_t>(std::max(0.0, least - usual))};
}

double Sizing::skewed_share() const { return std::min(1.0, kSkew / ranks_); }

// With edges on disk, each window costs some hundred passes over them, so windows get more of the
// spare memory. That needs an effort that is not fixed, as the attempts can then use the plan's
// reserve instead.
double Sizing::window_bytes() const {
  return std::min(spare_ * (on_disk_ && has_reserve_ ? 0.75 : 0.25), kMaxRowBytes);
}

double Sizing::workspace_bytes(const Effort& effort) const {
  // A distinct vertex has cells and a sum, and then a row or a flow. With factors it is also
  // scaled, and without walks it is three visits on its way to the shortlist.
  const bool lean =
      effort.method == PprMethod::kWalks && !has_factors_ && effort.hops < graph_.vertices / 2.0;
  const double bytes_a_distinct = lean ? 64 : 100;
  const double hops = effort.hops * skewed_share();
  const double gathered = effort.method == PprMethod::kWalks ? sizeof(Visit) * hops : 0;
  return gathered + bytes_a_distinct * std::min<double>(hops, vertices_);
}

double Sizing::bytes_on_all_ranks(const Effort& effort) const {
  const double vertices = graph_.vertices;
  // The rank's own list, the message, the owner's list and the copy that is being sorted.
  const double candidates = std::min<double>(effort.candidates, vertices) * 4 * sizeof(Candidate);
  if (effort.method == PprMethod::kExact) return candidates;
  if (effort.method == PprMethod::kPush) {
    constexpr double kBytesPerPushed = 96;  // its place in the tally, and what it has pushed
    // In a round, each edge that is used carries epsilon of the mass or more. Its visit is in a
    // channel, in the router and on the way.
    return candidates + kBytesPerPushed * std::min(vertices, effort.hops) +
           3 * sizeof(Visit) * std::min<double>(graph_.edges, 1 / effort.epsilon);
  }
  // A visit is in the log, and passes through buffers.
  return candidates + 2 * sizeof(Visit) * effort.hops;
}

double Sizing::attempt_bytes(const Effort& effort) const {
  return bytes_on_all_ranks(effort) * skewed_share();
}

double Sizing::cohort_share(const Effort& effort) const {
  const double walkers = std::min<double>(effort.walks, effort.hops) + kSourceOverhead;
  const double ideal =
      (effort.method == PprMethod::kWalks ? kCohortWalkers / walkers : kPushCohort) *
      std::max(1, ranks_ / 2) * (on_disk_ ? kDiskCohortFactor : 1);
  const double affordable = room() / threads_ / attempt_bytes(effort);
  return 1.0 / std::min(at_least_one(std::min(ideal, affordable)), kMaxCohort);
}

double Sizing::admitted_at_once(const Effort& effort) const {
  return std::min(room() / attempt_bytes(effort), first_admitted() / cohort_share(effort));
}

std::uint64_t Sizing::row_bytes() const { return top_ * (sizeof(VertexId) + sizeof(float)) + 12; }

std::size_t Sizing::most_rows() const {
  return std::min(at_least_one(window_bytes() / (row_bytes() + 128 * ranks_)) * ranks_, kMaxRows);
}

// A window ends with the supersteps of its longest walk, in which little else happens.
std::size_t Sizing::fewest_rows(const Effort& usual) const {
  constexpr double kFullSupersteps = 128;
  return std::min(most_rows(), at_least_one(kFullSupersteps * admitted_at_once(usual)));
}

std::uint64_t Sizing::usual_bytes(const Effort& usual, std::uint64_t rows) const {
  const double supersteps = ranks_ == 1 && !on_disk_            ? 1
                            : usual.method == PprMethod::kWalks ? kLifetime / restart_
                                                                : kLifetime;
  double live = std::max(1.0, admitted_at_once(usual)) * supersteps;
  if (!parks(usual)) live = std::min(live, std::max(1.0, room() / attempt_bytes(usual)));
  return static_cast<std::uint64_t>(std::min<double>(rows, live) * kUsualShare *
                                    bytes_on_all_ranks(usual) / ranks_);
}

}  // namespace graphbsp::ppr
