#include "src/ppr/schedule/pipeline.hpp"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/random.hpp"

namespace graphbsp::ppr {
namespace {

/// Supersteps between two looks at the time, and between deliveries of finished rows.
constexpr std::size_t kReviewInterval = 8;
/// A lone rank's hops for each thread between two reports of progress: some 50 ms.
constexpr double kLoneHops = 8e6;
constexpr std::uint32_t kAddressesACohort = kMaxCohort + 1;
constexpr std::size_t kMostLive = UINT32_MAX / kAddressesACohort;

void hop_in_memory(Context& context, Estimator& estimator) {
  estimator.hop(context.sampler->block(0, context.workspaces.mine().edges));
  estimator.send();
}

}  // namespace

Pipeline::Pipeline(Ranking& ranking, const Effort& first)
    : ranking_(ranking),
      context_(ranking.context),
      first_(first),
      latency_(context_.graph.comm()) {}

std::unique_ptr<Cohort> Pipeline::fresh_cohort() {
  return std::make_unique<Cohort>(ranking_, first_.method == PprMethod::kWalks
                                                ? make_walk_estimator(context_)
                                                : make_push_estimator(context_));
}

// The largest go first, so that the small ones fill the gaps at the end. Neighbouring rows often
// share an owner, so equal ones are shuffled.
std::vector<Pipeline::CohortPlan> Pipeline::plan_cohorts(std::span<PlannedAttempt> attempts,
                                                         const Sizing& sizing) const {
  std::sort(attempts.begin(), attempts.end(), [](const auto& a, const auto& b) {
    return std::pair(b.effort.hops, mix(a.row)) < std::pair(a.effort.hops, mix(b.row));
  });
  double all_hops = 0;
  double all_shares = 0;
  for (const PlannedAttempt& attempt : attempts) {
    all_hops += attempt.effort.hops;
    all_shares += sizing.cohort_share(attempt.effort);
  }
  // Few attempts are still spread over all threads.
  const double full = std::min(1.0, all_shares / sizing.threads()) * (1 + 1e-9);
  std::vector<CohortPlan> plans;
  double filled = HUGE_VAL;
  for (const PlannedAttempt& attempt : attempts) {
    const double share = sizing.cohort_share(attempt.effort);
    filled += share;
    if (filled > full) {
      plans.push_back({{&attempt, 0}});
      filled = share;
    }
    CohortPlan& plan = plans.back();
    plan.attempts = {plan.attempts.data(), plan.attempts.size() + 1};
    plan.bytes += sizing.attempt_bytes(attempt.effort);
    if (attempt.effort.hops > first_.hops && plan.attempts.size() == 1) {
      plan.bytes += sizing.workspace_bytes(attempt.effort);
    }
    plan.hops += attempt.effort.hops;
    plan.share = plan.hops / all_hops;
  }
  return plans;
}

void Pipeline::run(std::span<PlannedAttempt> attempts, const Sizing& sizing,
                   const Progress& progress) {
  const std::vector<CohortPlan> plans = plan_cohorts(attempts, sizing);
  // Buffers that are kept for the next cohort stay as large as the largest attempt made them.
  const double kept = plans.front().bytes * std::max<double>(sizing.threads(), places_.size());
  ranking_.memory_is_short = attempts.front().effort.hops > first_.hops && kept > sizing.room();
  if (ranking_.memory_is_short) release();
  if (context_.graph.comm().size() == 1 && context_.sampler->at_hand()) {
    run_alone(plans, sizing, progress);
  } else {
    run_together(plans, sizing, progress);
  }
}

// With nothing to exchange, a thread takes a cohort from start to end while it is in the cache.
void Pipeline::run_alone(std::span<const CohortPlan> plans, const Sizing& sizing,
                         const Progress& progress) {
  const auto threads = static_cast<std::size_t>(thread_count());
  places_.resize(threads);
  double done = 0;
  context_.run.loop([&] {
    // Where memory has room for fewer cohorts than there are threads, so few run at a time.
    const auto affordable = static_cast<std::size_t>(sizing.room() / plans.front().bytes);
    const auto for_a_while = static_cast<std::size_t>(kLoneHops / plans.front().hops) + 1;
    const std::size_t wanted = affordable < threads ? affordable : for_a_while * threads;
    const std::size_t count = std::clamp<std::size_t>(wanted, 1, plans.size());
    parallel_for(count, [&](std::size_t i) {
      std::unique_ptr<Cohort>& cohort = places_[count < threads ? i : thread_index()];
      if (!cohort) cohort = fresh_cohort();
      for (cohort->begin(plans[i].attempts, 0); !cohort->done();) {
        cohort->count();
        if (Estimator* estimator = cohort->advance()) hop_in_memory(context_, *estimator);
      }
      if (ranking_.memory_is_short) cohort.reset();
    });
    for (const CohortPlan& plan : plans.first(count)) done += plan.share;
    progress(done);
    plans = plans.subspan(count);
    return !plans.empty();
  });
}

void Pipeline::admit(const CohortPlan& plan) {
  if (vacant_.empty()) {
    vacant_.push_back(places_.size());
    places_.emplace_back();
  }
  const std::size_t place = vacant_.back();
  vacant_.pop_back();
  if (!places_[place]) places_[place] = fresh_cohort();
  places_[place]->begin(plan.attempts, place * kAddressesACohort);
  live_.push_back({place, &plan});
}

void Pipeline::run_together(std::span<const CohortPlan> plans, const Sizing& sizing,
                            const Progress& progress) {
  vacant_.resize(places_.size());
  std::iota(vacant_.rbegin(), vacant_.rend(), 0);
  admitted_ = std::max(admitted_, sizing.first_admitted());
  const bool parks = sizing.parks(plans.front().attempts.front().effort);
  double done = 0;
  // Thousands of small buffers that come and go leave holes in the heap, which are resident though
  // nothing is charged for them. This array is charged and never touched, so that parked visits
  // leave room for those.
  constexpr double kMostSlack = 256 * kMiB;  // a library's caller may have set no budget
  const auto free = static_cast<double>(memory::available());
  const double unneeded = free - std::max(sizing.room(), plans.front().bytes);
  const Buffer<std::byte> slack(
      parks ? static_cast<std::size_t>(std::clamp(unneeded, 0.0, std::min(free / 8, kMostSlack)))
            : 0);
  double reviewed_at = now();
  std::size_t step = 0;
  context_.run.loop([&] {
    double bytes = 0;
    for (const LiveCohort& live : live_) bytes += parks ? 0 : live.plan->bytes;
    for (std::size_t count = 0; count < admitted_ && !plans.empty(); ++count) {
      const bool fits = bytes == 0 || bytes + plans.front().bytes <= sizing.room();
      if (!fits || live_.size() == kMostLive) break;
      bytes += plans.front().bytes;
      admit(plans.front());
      plans = plans.subspan(1);
    }
    superstep();
    std::erase_if(live_, [&](const LiveCohort& live) {
      if (!places_[live.place]->done()) return false;
      done += live.plan->share;
      if (!context_.sampler->at_hand() || ranking_.memory_is_short) places_[live.place].reset();
      vacant_.push_back(live.place);
      return true;
    });
    if (++step % kReviewInterval == 0) {
      ranking_.finished.deliver();
      if (parks) malloc_trim(0);
      const double seconds = now() - std::exchange(reviewed_at, now());
      if (!plans.empty() && latency_.rules(kReviewInterval, seconds)) {
        admitted_ = std::min(2 * admitted_, kMostLive);
      }
    }
    progress(done);
    return !plans.empty() || !live_.empty();
  });
}

void Pipeline::superstep() {
  parallel_for(live_.size(), [&](std::size_t i) { places_[live_[i].place]->count(); });
  sum_counts();
  const bool in_memory = context_.sampler->at_hand();
  std::vector<Estimator*> hopping(live_.size());
  parallel_for(live_.size(), [&](std::size_t i) {
    hopping[i] = places_[live_[i].place]->advance();
    if (in_memory && hopping[i] != nullptr) hop_in_memory(context_, *hopping[i]);
  });
  if (!in_memory) {
    std::erase(hopping, nullptr);
    hop_by_blocks(hopping);
    parallel_for(hopping.size(), [&](std::size_t i) { hopping[i]->send(); });
  }
  context_.router.deliver([&](std::uint32_t address) -> Channel& {
    return places_[address / kAddressesACohort]->channel(address % kAddressesACohort);
  });
}

void Pipeline::sum_counts() {
  counts_.clear();
  for (const LiveCohort& live : live_) counts_.append(places_[live.place]->counts());
  if (counts_.empty()) return;
  context_.graph.comm().sum_each(counts_);
  const std::uint64_t* sums = counts_.data();
  for (const LiveCohort& live : live_) {
    for (std::uint64_t& count : places_[live.place]->counts()) count = *sums++;
  }
}

void Pipeline::hop_by_blocks(std::span<Estimator* const> estimators) {
  const EdgeSampler& sampler = *context_.sampler;
  std::uint64_t waiting = 0;
  for (const Estimator* estimator : estimators) waiting += estimator->waiting();
  if (sampler.prefers_rows(waiting)) {
    parallel_for(estimators.size(), [&](std::size_t i) {
      for (std::uint32_t row = 0;
           (row = estimators[i]->lowest_waiting_row()) != Estimator::kNoRow;) {
        estimators[i]->hop(sampler.row(row, context_.workspaces.mine().edges));
      }
    });
    return;
  }

  std::vector<std::uint32_t> next_rows(estimators.size());
  for (std::size_t i = 0; i < estimators.size(); ++i)
    next_rows[i] = estimators[i]->lowest_waiting_row();
  while (!next_rows.empty()) {
    const std::uint32_t row = *std::min_element(next_rows.begin(), next_rows.end());
    if (row == Estimator::kNoRow) return;
    const SamplerBlock block =
        sampler.block(sampler.edges().blocks().find(row), context_.workspaces[0].edges);
    parallel_for(estimators.size(), [&](std::size_t i) {
      if (next_rows[i] >= block.end_row) return;
      estimators[i]->hop(block);
      next_rows[i] = estimators[i]->lowest_waiting_row();
    });
  }
}

}  // namespace graphbsp::ppr
