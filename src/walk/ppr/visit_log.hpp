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

  /// All of it, where it lies or put together in `spare`.
  std::span<const Word> view(Buffer<Word>& spare) const {
    if (parked_.empty()) return recent_;
    spare.clear();
    for (const Stash::Piece piece : parked_)
      stash_->copy(piece, spare.extend(piece.bytes / sizeof(Word)));
    spare.append(recent_);
    return spare;
  }

  void clear() {
    for (const Stash::Piece piece : parked_) stash_->drop(piece);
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
