#include "src/walk/ppr/pipeline.hpp"

#include <algorithm>

#include "graphbsp/core/clock.hpp"

namespace graphbsp::ppr {
namespace {

/// Supersteps between two looks at the time, and between deliveries of finished rows.
constexpr std::size_t kReviewInterval = 8;
/// A lone rank's cohorts for each thread between two reports of progress.
constexpr std::size_t kLoneCohorts = 32;

void hop_at_hand(Context& context, Estimator& estimator) {
  estimator.hop(context.sampler.block(0, context.workspaces.mine().edges));
  estimator.send();
}

}  // namespace

Pipeline::Pipeline(Ranking& ranking, const Sizing& sizing)
    : ranking_(ranking),
      context_(ranking.context),
      sizing_(sizing),
      latency_(context_.graph.comm()),
      admitted_(sizing.first_admitted) {}

std::unique_ptr<Cohort> Pipeline::fresh_cohort() {
  const bool walks = context_.options.method == PprMethod::kWalks;
  return std::make_unique<Cohort>(
      ranking_, walks ? make_walk_estimator(context_) : make_push_estimator(context_));
}

void Pipeline::run(const Starts& starts, const Progress& progress) {
  // Neighbouring rows often share an owner, so a cohort takes its rows from all over the window.
  const std::size_t cohorts = std::max((starts.size() + sizing_.cohort - 1) / sizing_.cohort,
                                       std::min(starts.size(), sizing_.first_admitted));
  Communicator& comm = context_.graph.comm();
  if (comm.size() == 1 && context_.sampler.at_hand()) {
    return run_alone(starts, cohorts, progress);
  }

  std::size_t begun = 0;
  std::size_t rows_finished = 0;
  double reviewed_at = now();

  std::size_t step = 0;
  context_.run.loop([&] {
    const std::size_t room = std::min(admitted_, sizing_.most_live - live_.size());
    for (const std::size_t end = std::min(cohorts, begun + room); begun < end; ++begun) {
      if (vacant_.empty()) {
        vacant_.push_back(places_.size());
        places_.emplace_back();
      }
      const std::size_t place = vacant_.back();
      vacant_.pop_back();
      if (!places_[place]) places_[place] = fresh_cohort();
      places_[place]->begin(starts, begun, cohorts, place * (sizing_.cohort + 1));
      live_.push_back(place);
    }
    superstep();
    std::erase_if(live_, [&](std::size_t place) {
      if (!places_[place]->done()) return false;
      rows_finished += places_[place]->size();
      if (!context_.sampler.at_hand()) places_[place].reset();
      vacant_.push_back(place);
      return true;
    });
    if (++step % kReviewInterval == 0) {
      ranking_.finished.deliver();
      const double seconds = now() - std::exchange(reviewed_at, now());
      if (begun < cohorts && latency_.rules(kReviewInterval, seconds)) {
        admitted_ = std::min(2 * admitted_, sizing_.most_admitted);
      }
    }
    progress(rows_finished);
    return rows_finished < starts.size();
  });
}

void Pipeline::run_alone(const Starts& starts, std::size_t cohorts, const Progress& progress) {
  places_.resize(thread_count());
  // Where memory has room for fewer cohorts than there are threads, so few run at a time.
  const std::size_t batch =
      sizing_.most_live >= places_.size() ? kLoneCohorts * places_.size() : sizing_.most_live;
  std::size_t first = 0;
  context_.run.loop([&] {
    const std::size_t count = std::min(batch, cohorts - first);
    parallel_for(count, [&](std::size_t i) {
      std::unique_ptr<Cohort>& cohort = places_[count < places_.size() ? i : thread_index()];
      if (!cohort) cohort = fresh_cohort();
      for (cohort->begin(starts, first + i, cohorts, 0); !cohort->done();) {
        cohort->count();
        if (Estimator* estimator = cohort->advance()) hop_at_hand(context_, *estimator);
      }
    });
    first += count;
    progress(share_begin(starts.size(), first, cohorts));
    return first < cohorts;
  });
}

void Pipeline::superstep() {
  parallel_for(live_.size(), [&](std::size_t i) { places_[live_[i]]->count(); });
  take_census();
  const bool at_hand = context_.sampler.at_hand();
  std::vector<Estimator*> hopping(live_.size());
  parallel_for(live_.size(), [&](std::size_t i) {
    hopping[i] = places_[live_[i]]->advance();
    if (at_hand && hopping[i] != nullptr) hop_at_hand(context_, *hopping[i]);
  });
  if (!at_hand) {
    std::erase(hopping, nullptr);
    hop_by_blocks(hopping);
    parallel_for(hopping.size(), [&](std::size_t i) { hopping[i]->send(); });
  }
  context_.post.deliver([&](std::uint32_t address) -> Mailbox& {
    return places_[address / (sizing_.cohort + 1)]->mailbox(address % (sizing_.cohort + 1));
  });
}

void Pipeline::take_census() {
  census_.clear();
  for (const std::size_t place : live_) census_.append(places_[place]->census());
  if (census_.empty()) return;
  context_.graph.comm().sum_each(census_);
  const std::uint64_t* sums = census_.data();
  for (const std::size_t place : live_) {
    for (std::uint64_t& number : places_[place]->census()) number = *sums++;
  }
}

void Pipeline::hop_by_blocks(std::span<Estimator* const> estimators) {
  const EdgeSampler& sampler = context_.sampler;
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
