// Sources that set out in the same superstep and go through every stage together.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include "src/walk/ppr/estimator.hpp"
#include "src/walk/ppr/reduction.hpp"

namespace graphbsp::ppr {

class Cohort {
 public:
  /// Without an estimator, the scores are handed in through `offer`.
  Cohort(Ranking& ranking, std::unique_ptr<Estimator> estimator)
      : ranking_(ranking), estimator_(std::move(estimator)) {}

  /// Takes every `stride`th start from `first_row` on. Mailboxes get the addresses from
  /// `first_address` on: one for the cohort, then one a source.
  void begin(const Starts& starts, std::size_t first_row, std::size_t stride,
             std::uint32_t first_address);
  std::size_t size() const { return sources_.size(); }
  std::size_t row(std::size_t source) const { return sources_[source].row; }
  Mailbox& mailbox(std::size_t index) { return index == 0 ? mail_ : sources_[index - 1].mail; }

  /// The first half of a superstep, which fills the census.
  void count();
  std::span<std::uint64_t> census() { return census_; }
  /// The second half, once the census holds the sums. If it returns an estimator, that must hop and
  /// send before the exchange.
  Estimator* advance();
  bool done() const { return stage_ == Stage::kDone; }

  bool awaits_scores() const { return stage_ == Stage::kSpread && !estimator_; }
  /// Has `tally(source, scores)` append each source's scores and return its total.
  void offer(const std::function<Mass(std::size_t, Buffer<Word>&)>& tally);

 private:
  enum class Stage { kAnnounce, kDepart, kSpread, kReduce, kDone };

  Ranking& ranking_;
  std::unique_ptr<Estimator> estimator_;
  Stage stage_ = Stage::kDone;
  int reduce_stage_ = 0;
  std::vector<Source> sources_;
  std::vector<Reduction> reductions_;
  Mailbox mail_;
  Buffer<std::uint64_t> census_;
};

}  // namespace graphbsp::ppr
