// One attempt's visits on this rank, parked in a stash when memory is short.
#pragma once

#include <vector>

#include "graphbsp/core/stash.hpp"
#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

class VisitLog {
 public:
  /// Where visits are appended.
  Buffer<Visit>& recent() { return recent_; }
  std::size_t size() const { return parked_visits_ + recent_.size(); }

  void park(Stash& stash) {
    constexpr std::size_t kWorthParking = 128;
    constexpr std::size_t kPieceVisits = Stash::kMaxPieceBytes / sizeof(Visit) / 8;
    if (recent_.size() < kWorthParking) return;
    stash_ = &stash;
    for (std::size_t first = 0; first < recent_.size(); first += kPieceVisits) {
      const std::size_t count = std::min(kPieceVisits, recent_.size() - first);
      parked_.push_back(stash.put(std::as_bytes(recent_.span().subspan(first, count))));
    }
    parked_visits_ += recent_.size();
    recent_ = {};
  }

  /// All of it, where it lies or put together in `spare`.
  std::span<const Visit> view(Buffer<Visit>& spare) const {
    if (parked_.empty()) return recent_;
    spare.clear();
    for (const Stash::Piece piece : parked_)
      stash_->copy(piece, spare.extend(piece.bytes / sizeof(Visit)));
    spare.append(recent_);
    return spare;
  }

  void clear() {
    for (const Stash::Piece piece : parked_) stash_->drop(piece);
    parked_.clear();
    parked_visits_ = 0;
    recent_.clear();
  }

 private:
  Buffer<Visit> recent_;
  Stash* stash_ = nullptr;
  std::vector<Stash::Piece> parked_;
  std::size_t parked_visits_ = 0;
};

}  // namespace graphbsp::ppr
