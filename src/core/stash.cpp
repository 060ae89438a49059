#include "graphbsp/core/stash.hpp"

#include <cstring>
#include <stdexcept>
#include <utility>

namespace graphbsp {
namespace {

constexpr std::size_t kAlignment = 16;
// A stash that is filled and drained at once reuses these instead of faulting in new pages.
constexpr std::size_t kSpareSlabs = 4;

std::uint64_t file_offset(Stash::Piece piece) {
  return piece.slab * Stash::kMaxPieceBytes + piece.offset;
}

}  // namespace

std::uint32_t Stash::open_slab() {
  Slab slab;
  if (!spare_memory_.empty()) {
    slab.memory = std::move(spare_memory_.back());
    spare_memory_.pop_back();
  } else if (memory::in_use() + kMaxPieceBytes <= memory_ceiling_) {
    slab.memory.resize(kMaxPieceBytes);
  } else if (!file_) {
    file_ = File::scratch();
  }
  if (retired_.empty()) {
    retired_.push_back(slabs_.size());
    slabs_.emplace_back();
  }
  const std::uint32_t index = retired_.back();
  retired_.pop_back();
  slabs_[index] = std::move(slab);
  return index;
}

void Stash::retire_if_empty(std::uint32_t index) {
  Slab& slab = slabs_[index];
  if (slab.pieces > 0 || open_ == index) return;
  if (slab.memory.empty()) {
    file_->discard(index * kMaxPieceBytes, kMaxPieceBytes);
  } else if (spare_memory_.size() < kSpareSlabs && memory::in_use() <= memory_ceiling_) {
    spare_memory_.push_back(std::move(slab.memory));
  }
  slab = {};
  retired_.push_back(index);
}

Stash::Piece Stash::put(std::span<const std::byte> bytes) {
  if (bytes.size() > kMaxPieceBytes) throw std::length_error("a piece is too large to stash");
  std::unique_lock lock(mutex_);
  if (!open_ || slabs_[*open_].filled + bytes.size() > kMaxPieceBytes) {
    if (const auto full = std::exchange(open_, open_slab())) retire_if_empty(*full);
  }
  Slab& slab = slabs_[*open_];
  const Piece piece{*open_, slab.filled, static_cast<std::uint32_t>(bytes.size())};
  slab.filled += (piece.bytes + kAlignment - 1) / kAlignment * kAlignment;
  ++slab.pieces;
  lock.unlock();

  if (slab.memory.empty()) {
    file_->write(file_offset(piece), bytes);
  } else if (!bytes.empty()) {
    std::memcpy(slab.memory.data() + piece.offset, bytes.data(), bytes.size());
  }
  return piece;
}

const std::byte* Stash::address(Piece piece) const {
  const std::lock_guard lock(mutex_);
  const Buffer<std::byte>& memory = slabs_[piece.slab].memory;
  return memory.empty() ? nullptr : memory.data() + piece.offset;
}

std::span<const std::byte> Stash::view(Piece piece, Buffer<std::byte>& spare) const {
  if (const std::byte* bytes = address(piece)) return {bytes, piece.bytes};
  spare.resize(piece.bytes);
  file_->read(file_offset(piece), spare);
  return spare;
}

void Stash::copy(Piece piece, void* to) const {
  if (piece.bytes == 0) return;
  if (const std::byte* bytes = address(piece)) {
    std::memcpy(to, bytes, piece.bytes);
  } else {
    file_->read(file_offset(piece), {static_cast<std::byte*>(to), piece.bytes});
  }
}

void Stash::drop(Piece piece) {
  const std::lock_guard lock(mutex_);
  --slabs_[piece.slab].pieces;
  retire_if_empty(piece.slab);
}

}  // namespace graphbsp
