// Attempts that set out in the same superstep and go through every stage together.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "src/ppr/estimate/estimator.hpp"
#include "src/ppr/reduce/reduction.hpp"

namespace graphbsp::ppr {

class Cohort {
 public:
  /// Appends an attempt's scores on this rank, at least the best `needed`, and sets its totals.
  using Scores = std::function<void(std::size_t attempt, std::size_t needed, Buffer<Visit>&)>;

  /// Without an estimator, the scores are handed in through `offer`.
  Cohort(Ranking& ranking, std::unique_ptr<Estimator> estimator)
      : ranking_(ranking), estimator_(std::move(estimator)) {}

  /// Channels get the addresses from `first_address` on: one for the cohort, then one an attempt.
  void begin(std::span<const PlannedAttempt> planned, std::uint32_t first_address);
  std::size_t size() const { return attempts_.size(); }
  Attempt& attempt(std::size_t index) { return attempts_[index]; }
  std::size_t needed(std::size_t index) const {
    return reductions_[index].needed(attempts_[index]);
  }
  Channel& channel(std::size_t index) {
    return index == 0 ? shared_ : attempts_[index - 1].channel;
  }

  /// The first half of a superstep, which fills `counts()`.
  void count();
  std::span<std::uint64_t> counts() { return counts_; }
  /// The second half, once the counts are summed over the ranks. If it returns an estimator, that
  /// must hop and send before the exchange.
  Estimator* advance();
  bool done() const { return stage_ == Stage::kDone; }

  bool awaits_scores() const { return stage_ == Stage::kEstimate && !estimator_; }
  /// Without an estimator, `scores` is called on many threads.
  void offer(const Scores& scores);

 private:
  enum class Stage { kAnnounce, kDepart, kEstimate, kReduce, kDone };

  Ranking& ranking_;
  std::unique_ptr<Estimator> estimator_;
  Stage stage_ = Stage::kDone;
  std::vector<Attempt> attempts_;
  std::vector<Reduction> reductions_;
  Channel shared_;
  Buffer<std::uint64_t> counts_;
};

}  // namespace graphbsp::ppr
