// Reduces one source's tallies onto its owner, and finishes its row there.
//
// Every visit to a vertex happens on that vertex's rank, so each count is complete where it is, and
// only the best need travel. Each rank first offers a little more than its even share of them. The
// owner then asks again only those ranks whose last offer still made the cut.
#pragma once

#include <span>

#include "src/walk/ppr/context.hpp"
#include "src/walk/ppr/finished_rows.hpp"
#include "src/walk/ppr/offer.hpp"
#include "src/walk/ppr/refiner.hpp"
#include "src/walk/ppr/shortlister.hpp"

namespace graphbsp::ppr {

struct Ranking {
  Ranking(Context& context, Refiner* refiner);

  Context& context;
  Refiner* refiner;  // may be null
  Shortlister shortlister;
  FinishedRows finished;
  std::size_t candidates;
  std::size_t first_offers;  // from each rank
};

class Reduction {
 public:
  /// The supersteps that follow the one of `offer`.
  static int stages(const Ranking& ranking) { return ranking.refiner != nullptr ? 5 : 3; }

  /// Sends the source's neighbours to their owners, and a superstep later takes them in.
  static void announce_neighbors(Context& context, Source& source);
  void note_exclusions(const Context& context, Source& source);

  /// How many of this rank's most visited vertices may matter.
  std::size_t needed(const Ranking& ranking) const {
    return ranking.shortlister.scales() ? kMaxVertices : ranking.candidates + excluded_.size();
  }
  /// `scores` has each of this rank's vertices once; `total` is its part of the whole mass.
  void offer(Ranking& ranking, Source& source, std::span<const Word> scores, Mass total);
  void advance(int stage, Ranking& ranking, Source& source);

 private:
  void ask_for_more(Ranking& ranking, Source& source, std::span<const Word> received);
  void offer_more(Ranking& ranking, Source& source, std::span<const Word> received);
  void choose(Ranking& ranking, Source& source, std::span<const Word> received);
  void send_inflows(Ranking& ranking, Source& source, std::span<const Word> received);
  void refine(Ranking& ranking, Source& source, std::span<const Word> received);
  void finish(Ranking& ranking, const Source& source);

  Buffer<Word> excluded_;
  Buffer<Offer> own_best_;
  // On the owner:
  Buffer<Offer> chosen_;
  Mass total_ = 0;
};

}  // namespace graphbsp::ppr
