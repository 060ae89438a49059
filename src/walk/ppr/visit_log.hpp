// One source's visits on this rank, parked in a stash when memory is short.
#pragma once

#include <vector>

#include "graphbsp/core/stash.hpp"
#include "src/walk/ppr/word.hpp"

namespace graphbsp::ppr {

class VisitLog {
 public:
  /// Where visits are appended.
  Buffer<Word>& recent() { return recent_; }
  std::size_t size() const { return parked_words_ + recent_.size(); }

  void park(Stash& stash) {
    constexpr std::size_t kWorthParking = 128;
    constexpr std::size_t kPieceWords = Stash::kMaxPieceBytes / sizeof(Word) / 8;
    if (recent_.size() < kWorthParking) return;
    stash_ = &stash;
    for (std::size_t first = 0; first < recent_.size(); first += kPieceWords) {
      const std::size_t count = std::min(kPieceWords, recent_.size() - first);
      parked_.push_back(stash.put(std::as_bytes(recent_.span().subspan(first, count))));
    }
    parked_words_ += recent_.size();
    recent_ = {};
  }

  /// Calls `visit(span of words)` for all of it, and empties it.
  template <class Visit>
  void drain(Buffer<std::byte>& spare, Visit&& visit) {
    for (const Stash::Piece piece : parked_) {
      visit(records_in<Word>(stash_->view(piece, spare)));
      stash_->drop(piece);
    }
    visit(std::as_const(recent_).span());
    parked_.clear();
    parked_words_ = 0;
    recent_.clear();
  }

 private:
  Buffer<Word> recent_;
  Stash* stash_ = nullptr;
  std::vector<Stash::Piece> parked_;
  std::size_t parked_words_ = 0;
};

}  // namespace graphbsp::ppr
