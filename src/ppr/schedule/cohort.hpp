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
  /// Leaves an attempt's scores on this rank in its visits, and sets its totals.
  using Scores = std::function<void(std::size_t attempt)>;

  /// Without an estimator, the scores are handed in through `offer`.
  Cohort(Ranking& ranking, std::unique_ptr<Estimator> estimator)
      : ranking_(ranking), estimator_(std::move(estimator)) {}

  /// The router knows the cohort by `address`. If `frees_buffers`, the threads free the buffers
  /// that it makes them use.
  void begin(std::span<const PlannedAttempt> planned, std::uint32_t address,
             bool frees_buffers = false);
  std::size_t size() const { return attempts_.size(); }
  Attempt& attempt(std::size_t index) { return attempts_[index]; }
  std::size_t needed(std::size_t index) const {
    return reductions_[index].needed(attempts_[index]);
  }
  /// The next `count` unpacks it.
  void receive(Bundle bundle) { bundles_.push_back(bundle); }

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
  bool frees_buffers_ = false;
  std::vector<Attempt> attempts_;
  std::vector<Reduction> reductions_;
  Channel shared_;  // its index follows those of the attempts
  std::vector<Bundle> bundles_;
  Buffer<std::uint64_t> counts_;
};

}  // namespace graphbsp::ppr
