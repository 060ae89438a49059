#include "src/ppr/schedule/cohort.hpp"

namespace graphbsp::ppr {

void Cohort::begin(std::span<const PlannedAttempt> planned, std::uint32_t first_address) {
  const Context& context = ranking_.context;
  attempts_.resize(planned.size());
  reductions_.resize(planned.size());
  shared_.address = first_address;
  for (std::size_t i = 0; i < planned.size(); ++i) {
    Attempt& attempt = attempts_[i];
    attempt.row = planned[i].row;
    attempt.effort = planned[i].effort;
    attempt.seeds = (*ranking_.starts)[attempt.row];
    attempt.owner = context.graph.placement().owner(attempt.seeds.front().vertex);
    attempt.channel.address = first_address + 1 + i;
    attempt.totals = {};
  }
  stage_ = context.options.excludes_neighbors() ? Stage::kAnnounce : Stage::kDepart;
}

void Cohort::count() {
  counts_.clear();
  if (stage_ == Stage::kDepart) {
    for (std::size_t i = 0; i < size(); ++i) reductions_[i].note_exclusions(ranking_, attempts_[i]);
    if (estimator_) estimator_->begin(attempts_, shared_);
    stage_ = Stage::kEstimate;
  }
  if (stage_ == Stage::kEstimate && estimator_) estimator_->count(counts_);
}

Estimator* Cohort::advance() {
  if (stage_ == Stage::kAnnounce) {
    for (Attempt& attempt : attempts_) Reduction::announce_neighbors(ranking_.context, attempt);
    stage_ = Stage::kDepart;
  } else if (stage_ == Stage::kEstimate) {
    if (estimator_->plan(counts_)) return estimator_.get();
    offer([&](std::size_t i, std::size_t needed, Buffer<Visit>& scores) {
      // A tally goes by mass, and with factors any vertex may turn out to be among the best.
      estimator_->tally(i, ranking_.factors.all_one() ? needed : kMaxVertices, scores);
    });
  } else if (stage_ == Stage::kReduce) {
    for (std::size_t i = 0; i < size(); ++i) reductions_[i].advance(ranking_, attempts_[i]);
    if (!reductions_.front().done()) return nullptr;
    ranking_.release_if_short();
    stage_ = Stage::kDone;
  }
  return nullptr;
}

void Cohort::offer(const Scores& scores) {
  // A lone rank has nothing to wait for, and finishes each attempt while it is in the cache.
  const bool alone = ranking_.context.graph.comm().size() == 1;
  const auto offer_one = [&](std::size_t i) {
    Buffer<Visit>& visits = ranking_.context.workspaces.mine().scores;
    visits.clear();
    scores(i, needed(i), visits);
    reductions_[i].offer(ranking_, attempts_[i], visits);
    while (alone && !reductions_[i].done()) reductions_[i].advance(ranking_, attempts_[i]);
  };
  if (estimator_) {  // the threads are busy with a cohort each
    for (std::size_t i = 0; i < size(); ++i) offer_one(i);
  } else {
    parallel_for(size(), offer_one);
  }
  if (estimator_) ranking_.release_if_short();
  stage_ = alone ? Stage::kDone : Stage::kReduce;
}

}  // namespace graphbsp::ppr
