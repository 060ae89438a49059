#include "src/ppr/schedule/pipeline.hpp"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/random.hpp"
#include "src/walk/sweep.hpp"

namespace graphbsp::ppr {
namespace {

/// Supersteps between two reviews, which also deliver the finished rows and look at the time.
constexpr std::size_t kReviewInterval = 8;
/// A lone rank's hops for each thread between two reviews: some 100 ms.
constexpr double kLoneHops = 4e6;
constexpr std::size_t kMostLive = 1 << 21;

void hop_in_memory(Context& context, Estimator& estimator) {
  estimator.hop(context.sampler->block(0, context.workspaces.mine().edges));
  estimator.send();
}

}  // namespace

Pipeline::Pipeline(Ranking& ranking, const Ladder& ladder, const Sizing& sizing)
    : ranking_(ranking),
      context_(ranking.context),
      ladder_(ladder),
      sizing_(sizing),
      latency_(context_.graph.comm()),
      admitted_(sizing.first_admitted()) {}

// The largest go first, so that the small ones fill the gaps at the end. Neighbouring rows often
// share an owner, so equal ones are shuffled.
void Pipeline::enqueue(std::span<PlannedAttempt> attempts) {
  std::sort(attempts.begin(), attempts.end(), [](const auto& a, const auto& b) {
    return std::pair(b.effort.hops, mix(a.row)) < std::pair(a.effort.hops, mix(b.row));
  });
  double all_shares = 0;
  for (const PlannedAttempt& attempt : attempts) all_shares += sizing_.cohort_share(attempt.effort);
  // Few attempts are still spread over all threads.
  const double full = std::min(1.0, all_shares / sizing_.threads()) * (1 + 1e-9);
  // Buffers that are kept for the next cohort stay as large as the largest attempt made them.
  const double most_kept = sizing_.room() / std::max<double>(sizing_.threads(), places_.size());
  std::vector<CohortPlan> plans;
  double filled = HUGE_VAL;
  for (const PlannedAttempt& attempt : attempts) {
    const double share = sizing_.cohort_share(attempt.effort);
    filled += share;
    if (filled > full) {
      plans.emplace_back();
      filled = share;
    }
    CohortPlan& plan = plans.back();
    plan.attempts.push_back(attempt);
    plan.bytes += sizing_.attempt_bytes(attempt.effort);
    // The job's footprint has the workspace of a first attempt.
    const bool larger = plan.attempts.front().effort.hops > ladder_.first().hops;
    if (larger && plan.attempts.size() == 1) plan.bytes += sizing_.workspace_bytes(attempt.effort);
    plan.frees_buffers = larger && plan.bytes > most_kept;
    plan.work += Work::of(attempt.effort);
    unfinished_ += Work::of(attempt.effort);
  }
  waiting_.insert(waiting_.begin(), std::make_move_iterator(plans.begin()),
                  std::make_move_iterator(plans.end()));
}

void Pipeline::note_done(const CohortPlan& plan) {
  done_ += plan.work;
  unfinished_ += plan.work * -1;
  hops_ever_ += plan.work.hops;
}

void Pipeline::review() {
  Buffer<PlannedAttempt> next;
  for (const Shortfall& shortfall : ranking_.take_shortfalls()) {
    const PlannedAttempt attempt{shortfall.attempt.row, ladder_.next(shortfall)};
    (attempt.effort.method == PprMethod::kExact ? to_solve_ : next).push_back(attempt);
  }
  context_.earlier_walks.keep_for(next);
  enqueue(next);
  if (ranking_.refiner) ranking_.refiner->prepare(hops_ever_, Work(later_) += unfinished_);
}

double Pipeline::share_done() const {
  const double done = Ladder::cost(done_);
  const double solving =
      to_solve_.empty() ? 0 : to_solve_.size() * ladder_.cost(to_solve_[0].effort);
  return done / (done + Ladder::cost(unfinished_) + solving);
}

Buffer<PlannedAttempt> Pipeline::run(Buffer<PlannedAttempt> attempts, std::uint64_t later_rows,
                                     const OnProgress& progress) {
  if (attempts.empty()) return {};
  done_ = unfinished_ = {};
  later_ = Work::of(ladder_.first()) * later_rows;
  enqueue(attempts);
  attempts = {};
  if (context_.graph.comm().size() == 1 && context_.sampler->in_memory()) {
    run_alone(progress);
  } else {
    run_together(progress);
  }
  return std::exchange(to_solve_, {});
}

Cohort& Pipeline::begin_cohort(std::size_t place, const CohortPlan& plan) {
  if (!places_[place]) {
    const bool walks = ladder_.first().method == PprMethod::kWalks;
    places_[place] = std::make_unique<Cohort>(
        ranking_, walks ? make_walk_estimator(context_) : make_push_estimator(context_));
  }
  places_[place]->begin(plan.attempts, place, plan.frees_buffers);
  return *places_[place];
}

// Where memory has room for fewer cohorts than there are threads, so few run at a time.
std::size_t Pipeline::cohorts_for_a_while() const {
  const auto threads = static_cast<std::size_t>(thread_count());
  // The first review comes early, as it may find that an index would pay.
  const double most_hops = std::min(kLoneHops * threads, 4 * hops_ever_);
  std::size_t count = 0;
  double hops = 0;
  double largest = 0;
  for (; count < waiting_.size() && (count < threads || hops < most_hops); ++count) {
    hops += waiting_[count].work.hops;
    largest = std::max(largest, waiting_[count].bytes);
    if (count > 0 && largest * std::min(count + 1, threads) > sizing_.room()) break;
  }
  return count;
}

// With nothing to exchange, a thread takes a cohort from start to end while it is in the cache.
void Pipeline::run_alone(const OnProgress& progress) {
  const auto threads = static_cast<std::size_t>(thread_count());
  context_.run.loop([&] {
    const std::size_t count = cohorts_for_a_while();
    if (waiting_.front().frees_buffers) release();
    places_.resize(threads);
    parallel_for(count, [&](std::size_t i) {
      const std::size_t place = count < threads ? i : thread_index();
      for (Cohort& cohort = begin_cohort(place, waiting_[i]); !cohort.done();) {
        cohort.count();
        if (Estimator* estimator = cohort.advance()) hop_in_memory(context_, *estimator);
      }
      if (waiting_[i].frees_buffers) places_[place].reset();
    });
    for (std::size_t i = 0; i < count; ++i, waiting_.pop_front()) note_done(waiting_.front());
    review();
    progress(share_done());
    return !waiting_.empty();
  });
}

void Pipeline::admit(bool parks) {
  double bytes = 0;
  const auto takes_all = [&](const CohortPlan& plan) { return plan.bytes > sizing_.room(); };
  for (const LiveCohort& live : live_)
    bytes += !parks || takes_all(live.plan) ? live.plan.bytes : 0;
  for (std::size_t count = 0; count < admitted_ && !waiting_.empty(); ++count) {
    CohortPlan& plan = waiting_.front();
    if ((bytes > 0 && bytes + plan.bytes > sizing_.room()) || live_.size() == kMostLive) return;
    if (takes_all(plan) && plan.frees_buffers) {
      if (!live_.empty()) return;
      slack_ = {};
    }
    bytes += plan.bytes;
    if (plan.frees_buffers) {
      for (const std::size_t place : vacant_) places_[place].reset();
    }
    if (vacant_.empty()) {
      vacant_.push_back(places_.size());
      places_.emplace_back();
    }
    begin_cohort(vacant_.back(), plan);
    live_.push_back({vacant_.back(), std::move(plan)});
    vacant_.pop_back();
    waiting_.pop_front();
  }
}

void Pipeline::run_together(const OnProgress& progress) {
  vacant_.resize(places_.size());
  std::iota(vacant_.rbegin(), vacant_.rend(), 0);
  const bool parks = sizing_.parks(ladder_.first());
  if (parks) {
    constexpr double kMostSlack = 256 * kMiB;  // a library's caller may have set no budget
    const auto free = static_cast<double>(memory::available());
    const double unneeded = free - std::max(sizing_.room(), waiting_.front().bytes);
    slack_ = Buffer<std::byte>(std::clamp(unneeded, 0.0, std::min(free / 3, kMostSlack)));
  }
  double reviewed_at = now();
  std::size_t step = 0;
  context_.run.loop([&] {
    admit(parks);
    superstep();
    std::erase_if(live_, [&](const LiveCohort& live) {
      if (!places_[live.place]->done()) return false;
      note_done(live.plan);
      if (!context_.sampler->in_memory() || live.plan.frees_buffers) places_[live.place].reset();
      vacant_.push_back(live.place);
      return true;
    });
    if (++step == kReviewInterval || live_.empty()) {
      review();
      ranking_.finished.deliver();
      if (parks) malloc_trim(0);
      const double seconds = now() - std::exchange(reviewed_at, now());
      if (waiting_.size() / kReviewInterval > admitted_ && latency_.dominates(step, seconds)) {
        admitted_ = std::min(2 * admitted_, kMostLive);
      }
      step = 0;
    }
    progress(share_done());
    return !waiting_.empty() || !live_.empty();
  });
  slack_ = {};
}

void Pipeline::superstep() {
  parallel_for(live_.size(), [&](std::size_t i) { places_[live_[i].place]->count(); });
  sum_counts();
  const bool in_memory = context_.sampler->in_memory();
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
  context_.router.deliver(
      [&](std::uint32_t place, Bundle bundle) { places_[place]->receive(bundle); });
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
  sweep_queues(
      sampler, sampler.prefers_rows(waiting), estimators.size(),
      [&](std::size_t i) { return estimators[i]->lowest_waiting_row(); },
      [&](std::size_t i, const SamplerBlock& block) { estimators[i]->hop(block); });
}

}  // namespace graphbsp::ppr
