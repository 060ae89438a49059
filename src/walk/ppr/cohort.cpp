#include "src/walk/ppr/cohort.hpp"

namespace graphbsp::ppr {

void Cohort::begin(const Starts& starts, std::size_t first_row, std::size_t stride,
                   std::uint32_t first_address) {
  const Context& context = ranking_.context;
  sources_.resize((starts.size() - first_row + stride - 1) / stride);
  reductions_.resize(sources_.size());
  mail_.address = first_address;
  for (std::size_t i = 0; i < sources_.size(); ++i) {
    Source& source = sources_[i];
    source.row = first_row + i * stride;
    source.seeds = starts[source.row];
    source.owner = context.graph.placement().owner(source.seeds.front().vertex);
    source.mail.address = first_address + 1 + i;
  }
  const bool announce = context.options.exclude == Exclude::kSourceAndNeighbors;
  stage_ = announce ? Stage::kAnnounce : Stage::kDepart;
}

void Cohort::count() {
  census_.clear();
  if (stage_ == Stage::kDepart) {
    for (std::size_t i = 0; i < size(); ++i) {
      reductions_[i].note_exclusions(ranking_.context, sources_[i]);
    }
    if (estimator_) estimator_->begin(sources_, mail_);
    stage_ = Stage::kSpread;
  }
  if (stage_ == Stage::kSpread && estimator_) estimator_->count(census_);
}

Estimator* Cohort::advance() {
  if (stage_ == Stage::kAnnounce) {
    for (Source& source : sources_) Reduction::announce_neighbors(ranking_.context, source);
    stage_ = Stage::kDepart;
  } else if (stage_ == Stage::kSpread) {
    if (estimator_->plan(census_)) return estimator_.get();
    offer([&](std::size_t i, Buffer<Word>& scores) {
      return estimator_->tally(i, reductions_[i].needed(ranking_), scores);
    });
  } else if (stage_ == Stage::kReduce) {
    for (std::size_t i = 0; i < size(); ++i) {
      reductions_[i].advance(reduce_stage_, ranking_, sources_[i]);
    }
    if (++reduce_stage_ == Reduction::stages(ranking_)) stage_ = Stage::kDone;
  }
  return nullptr;
}

void Cohort::offer(const std::function<Mass(std::size_t, Buffer<Word>&)>& tally) {
  Buffer<Word>& scores = ranking_.context.workspaces.mine().scores;
  // A lone rank has nothing to wait for, and finishes each source while it is in the cache.
  const bool alone = ranking_.context.graph.comm().size() == 1;
  for (std::size_t i = 0; i < size(); ++i) {
    scores.clear();
    const Mass total = tally(i, scores);
    reductions_[i].offer(ranking_, sources_[i], scores, total);
    for (int stage = 0; alone && stage < Reduction::stages(ranking_); ++stage) {
      reductions_[i].advance(stage, ranking_, sources_[i]);
    }
  }
  stage_ = alone ? Stage::kDone : Stage::kReduce;
  reduce_stage_ = 0;
}

}  // namespace graphbsp::ppr
