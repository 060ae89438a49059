// Reduces one attempt's tallies onto its source's owner, a stage a superstep.
//
// Every visit to a vertex happens on that vertex's rank, so each count is complete where it is, and
// only the best need travel. Each rank first offers a little more than its even share of them. The
// owner then asks again only those ranks whose last offer still made the cut.
#pragma once

#include <span>

#include "src/ppr/reduce/ranking.hpp"

namespace graphbsp::ppr {

class Reduction {
 public:
  /// What follows `offer`. The last two are only for candidates that are refined.
  enum class Stage { kAskForMore, kOfferMore, kChoose, kSumInflows, kRefine, kDone };

  /// Sends the seeds' neighbours to their owners. A superstep later, `note_exclusions` takes them.
  static void announce_neighbors(Context& context, Attempt& attempt);
  void note_exclusions(const Ranking& ranking, Attempt& attempt);

  /// How many of this rank's best vertices may matter.
  std::size_t needed(const Attempt& attempt) const {
    return attempt.effort.candidates + excluded_.size();
  }
  /// The attempt's visits have each of this rank's vertices once.
  void offer(Ranking& ranking, Attempt& attempt);
  /// Takes the next stage.
  void advance(Ranking& ranking, Attempt& attempt);
  bool done() const { return stage_ == Stage::kDone; }

 private:
  std::span<const Candidate> best_on_this_rank(Ranking& ranking, const Attempt& attempt,
                                               std::size_t count) const;
  void ask_for_more(Ranking& ranking, Attempt& attempt, MessageReader received);
  void offer_more(Ranking& ranking, Attempt& attempt, MessageReader received);
  void choose(Ranking& ranking, Attempt& attempt, std::span<const Candidate> received);
  void request_inflows(Ranking& ranking, Attempt& attempt) const;
  static void send_inflows(Ranking& ranking, Attempt& attempt,
                           std::span<const VertexNumber> requested);
  void refine(Ranking& ranking, const Attempt& attempt, MessageReader received);

  Stage stage_ = Stage::kDone;
  Buffer<VertexNumber> excluded_;
  std::size_t offered_ = 0;
  // On the owner:
  Buffer<Candidate> chosen_;
  Totals totals_;
  Selection selection_;
};

}  // namespace graphbsp::ppr
