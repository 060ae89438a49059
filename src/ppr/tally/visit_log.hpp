// Visits on this rank that wait to be tallied, parked in a stash when memory is short.
#pragma once

#include <vector>

#include "graphbsp/core/stash.hpp"
#include "src/ppr/records.hpp"

namespace graphbsp::ppr {

/// A record is a Visit, or a Walker as it arrived.
template <class Record>
class VisitLog {
 public:
  /// Where records are appended.
  Buffer<Record>& recent() { return recent_; }
  std::size_t size() const { return parked_records_ + recent_.size(); }

  void park(Stash& stash) {
    constexpr std::size_t kWorthParking = 128;
    constexpr std::size_t kPieceRecords = Stash::kMaxPieceBytes / sizeof(Record) / 8;
    if (recent_.size() < kWorthParking) return;
    stash_ = &stash;
    for (std::size_t first = 0; first < recent_.size(); first += kPieceRecords) {
      const std::size_t count = std::min(kPieceRecords, recent_.size() - first);
      parked_.push_back(stash.put(std::as_bytes(recent_.span().subspan(first, count))));
    }
    parked_records_ += recent_.size();
    recent_ = {};
  }

  /// Calls `visit(span of records)` for all of it, a piece at a time.
  void for_each_piece(Buffer<std::byte>& spare, auto visit) const {
    for (const Stash::Piece piece : parked_) visit(records_in<Record>(stash_->view(piece, spare)));
    visit(recent_.span());
  }

  /// All of it, where it lies or put together in `spare`.
  std::span<const Record> view(Buffer<Record>& spare) const {
    if (parked_.empty()) return recent_;
    spare.clear();
    for (const Stash::Piece piece : parked_) {
      stash_->copy(piece, spare.extend(piece.bytes / sizeof(Record)));
    }
    spare.append(recent_);
    return spare;
  }

  /// Keeps the room of `recent()`.
  void clear() {
    for (const Stash::Piece piece : parked_) stash_->drop(piece);
    parked_.clear();
    parked_records_ = 0;
    recent_.clear();
  }

 private:
  Buffer<Record> recent_;
  Stash* stash_ = nullptr;
  std::vector<Stash::Piece> parked_;
  std::size_t parked_records_ = 0;
};

}  // namespace graphbsp::ppr
