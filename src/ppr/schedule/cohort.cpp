#include "src/ppr/schedule/cohort.hpp"

namespace graphbsp::ppr {

void Cohort::begin(std::span<const PlannedAttempt> planned, std::uint32_t address,
                   bool frees_buffers) {
  frees_buffers_ = frees_buffers;
  const Context& context = ranking_.context;
  attempts_.resize(planned.size());
  reductions_.resize(planned.size());
  shared_.cohort = address;
  shared_.index = planned.size();
  for (std::size_t i = 0; i < planned.size(); ++i) {
    Attempt& attempt = attempts_[i];
    attempt.row = planned[i].row;
    attempt.effort = planned[i].effort;
    attempt.seeds = (*ranking_.starts)[attempt.row];
    attempt.owner = context.graph.placement().owner(attempt.seeds.front().vertex);
    attempt.channel.cohort = address;
    attempt.channel.index = i;
    attempt.totals = {};
  }
  stage_ = context.options.excludes_neighbors() ? Stage::kAnnounce : Stage::kDepart;
}

void Cohort::count() {
  for (const Bundle bundle : bundles_) {
    Router::unpack(bundle, [&](std::uint32_t index) -> Channel& {
      return index < size() ? attempts_[index].channel : shared_;
    });
  }
  bundles_.clear();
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
    estimator_->end();
    // A tally may keep only the vertices of most mass. With factors any vertex can rank high, so
    // then all are needed.
    const bool by_mass = ranking_.factors.all_one();
    offer([&](std::size_t i) { estimator_->tally(i, by_mass ? needed(i) : kMaxVertices); });
  } else if (stage_ == Stage::kReduce) {
    for (std::size_t i = 0; i < size(); ++i) reductions_[i].advance(ranking_, attempts_[i]);
    if (frees_buffers_) ranking_.release_of(thread_index());
    if (reductions_.front().done()) stage_ = Stage::kDone;
  }
  return nullptr;
}

void Cohort::offer(const Scores& scores) {
  // A lone rank has nothing to wait for, and finishes each attempt while it is in the cache.
  const bool alone = ranking_.context.graph.comm().size() == 1;
  const auto offer_one = [&](std::size_t i) {
    scores(i);
    reductions_[i].offer(ranking_, attempts_[i]);
    while (alone && !reductions_[i].done()) reductions_[i].advance(ranking_, attempts_[i]);
  };
  if (estimator_) {  // the threads are busy with a cohort each
    for (std::size_t i = 0; i < size(); ++i) offer_one(i);
  } else {
    parallel_for(size(), offer_one);
  }
  if (frees_buffers_) ranking_.release_of(thread_index());
  stage_ = alone ? Stage::kDone : Stage::kReduce;
}

}  // namespace graphbsp::ppr
