#include "src/walk/ppr/sizing.hpp"

#include <algorithm>

#include "src/walk/ppr/estimator.hpp"
#include "src/walk/ppr/offer.hpp"

namespace graphbsp::ppr {
namespace {

/// A cohort's walkers on two ranks: enough to hide the start of each kernel, and within the cache.
constexpr double kCohortWalkers = 40000;
/// Ranking a source costs as much memory as this many walks.
constexpr double kSourceOverhead = 512;
constexpr double kPushCohort = 8;
/// With edges on disk, each cohort visits each block.
constexpr double kBlockCohortFactor = 8;
/// Walkers pile up on hubs, so a rank is sized for this many times its even share.
constexpr double kSkew = 8;
/// The longest of a cohort's walks, in mean lengths.
constexpr double kLifetime = 12;
/// Of the most that a source can take, as groups save about half of the visits.
constexpr double kUsualShare = 0.35;
constexpr std::size_t kMaxRows = 1 << 20;
constexpr std::size_t kMaxRowBytes = 48 * kMiB;  // a rank's share of a window

std::size_t at_least_one(double count) {
  return static_cast<std::size_t>(std::clamp(count, 1.0, 1e9));
}

double bytes_for_source(const PprOptions& options, const GraphFacts& graph) {
  const double vertices = graph.vertices;
  constexpr double kBytesPerVisit = 16;  // its word in the log, and the buffers it passes through
  constexpr double kBytesPerPushed = 64;
  constexpr double kBytesPerArrival = 24;  // in a mailbox, in the post and on the way
  constexpr double kTouchedShare = 0.25;   // of push's bound on its work
  constexpr double kBytesPerOffer = 4 * sizeof(Offer);
  const double offers = std::min<double>(std::max(options.top, 100UL), vertices) * kBytesPerOffer;
  if (options.method == PprMethod::kExact) return offers;
  if (options.method == PprMethod::kPush) {
    // In a round, each edge that is used carries epsilon of the mass or more.
    return offers +
           kBytesPerPushed *
               std::min(vertices, kTouchedShare / (options.epsilon * options.restart)) +
           kBytesPerArrival * std::min<double>(graph.edges, 1 / options.epsilon);
  }
  // Even the shortest walks pass through buffers that hold a few steps' worth.
  constexpr double kBufferedSteps = 6;
  const double steps =
      std::min(1 / options.restart, options.max_steps.value_or(UINT32_MAX) + kBufferedSteps);
  // Groups bound what even billions of walks need.
  return offers + kBytesPerVisit * std::min<double>(options.walks, 64 * vertices) * steps;
}

}  // namespace

Sizing::Sizing(const PprOptions& options, const GraphFacts& graph, int ranks, int threads,
               bool by_blocks, std::uint64_t memory)
    : source_bytes(bytes_for_source(options, graph) * std::min(1.0, kSkew / ranks)),
      row_bytes(options.top * (sizeof(VertexId) + sizeof(float)) + 64) {
  const bool walks = options.method == PprMethod::kWalks;
  const double affordable = memory / 2.0 / (source_bytes + 1);
  const double ideal = (walks ? kCohortWalkers / (options.walks + kSourceOverhead) : kPushCohort) *
                       std::max(1, ranks / 2) * (by_blocks ? kBlockCohortFactor : 1);
  cohort = std::min(at_least_one(std::min(ideal, affordable / threads)), kMaxCohort);
  most_admitted = at_least_one(affordable / cohort);
  // With edges on disk the logs are parked, and what a source needs is spread over its steps.
  most_live = by_blocks && walks ? at_least_one(most_admitted * kLifetime / options.restart)
                                 : most_admitted;
  first_admitted = by_blocks ? most_admitted : std::min<std::size_t>(threads, most_admitted);

  const double window_bytes = std::min<double>(memory / 8.0, kMaxRowBytes);
  most_rows = std::min(at_least_one(window_bytes / row_bytes) * ranks, kMaxRows);
  // A window ends with the supersteps of its longest walk, in which little else happens.
  constexpr std::size_t kFullSupersteps = 128;
  fewest_rows = std::min(most_rows, kFullSupersteps * first_admitted * cohort);

  const double lifetime = ranks == 1 && !by_blocks ? 1
                          : walks                  ? kLifetime / options.restart
                                                   : kLifetime;
  ranks_ = ranks;
  usual_source_bytes_ = kUsualShare * bytes_for_source(options, graph);
  usually_live_ = std::min<double>(most_live, first_admitted * lifetime) * cohort;
}

std::uint64_t Sizing::log_bytes(std::uint64_t rows) const {
  return std::min<double>(rows, usually_live_) * usual_source_bytes_ / ranks_;
}

std::uint64_t Sizing::working_bytes(std::uint64_t rows) const {
  return log_bytes(rows) + std::min(rows, most_rows) / ranks_ * row_bytes;
}

}  // namespace graphbsp::ppr
