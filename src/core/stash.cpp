#include "graphbsp/core/stash.hpp"

#include <cstring>
#include <stdexcept>
#include <utility>

#include "graphbsp/core/session.hpp"

namespace graphbsp {
namespace {

constexpr std::size_t kSlabBytes = Stash::kMaxPieceBytes;
constexpr std::size_t kAlignment = 16;
// A stash that is filled and drained at once reuses these instead of faulting in new pages.
constexpr std::size_t kSpareSlabs = 2;

std::uint64_t file_offset(Stash::Piece piece) { return piece.slab * kSlabBytes + piece.offset; }

}  // namespace

// Where scratch files are in memory too, moving slabs there would free nothing. They are then all
// in the file from the start, and the budget counts them as it does arrays.
Stash::Stash(std::size_t memory_bytes)
    : budget_(Session::current().settings().budget),
      slabs_allowed_(budget_->scratch_is_memory() ? 0 : memory_bytes / kSlabBytes) {
  if (slabs_allowed_ > 0) budget_->add(*this);
}

Stash::~Stash() {
  budget_->remove(*this);
  for (const Slab& slab : slabs_) free_memory(slab.memory);
  for (std::byte* memory : spare_memory_) free_memory(memory);
  budget_->refund_scratch(slabs_in_file_ * kSlabBytes);
}

/// Null if there is no room.
std::byte* Stash::take_memory() {
  if (!spare_memory_.empty()) {
    std::byte* const memory = spare_memory_.back();
    spare_memory_.pop_back();
    return memory;
  }
  if (slabs_allowed_ == 0 || !budget_->charge_spillable(kSlabBytes)) return nullptr;
  try {
    auto* const memory = static_cast<std::byte*>(memory::map_pages(kSlabBytes));
    --slabs_allowed_;
    return memory;
  } catch (const Error&) {
    budget_->refund_spillable(kSlabBytes);
    return nullptr;
  }
}

void Stash::free_memory(std::byte* memory) noexcept {
  if (memory == nullptr) return;
  memory::unmap_pages(memory, kSlabBytes);
  budget_->refund_spillable(kSlabBytes);
  ++slabs_allowed_;
}

void Stash::take_file_space() {
  if (!file_) file_ = File::scratch();
  budget_->charge_scratch(kSlabBytes);
  ++slabs_in_file_;
}

void Stash::spill() {
  const std::lock_guard lock(mutex_);
  if (!spare_memory_.empty()) return free_memory(take_memory());
  for (std::size_t tried = 0; tried < slabs_.size(); ++tried) {
    const std::size_t index = spill_cursor_++ % slabs_.size();
    Slab& slab = slabs_[index];
    if (slab.memory == nullptr || slab.copying > 0) continue;
    take_file_space();
    file_->write(index * kSlabBytes, {slab.memory, slab.filled});
    return free_memory(std::exchange(slab.memory, nullptr));
  }
}

std::uint32_t Stash::open_slab() {
  if (retired_.empty()) {
    retired_.push_back(slabs_.size());
    slabs_.emplace_back();
  }
  const std::uint32_t index = retired_.back();
  slabs_[index].memory = take_memory();
  if (slabs_[index].memory == nullptr) take_file_space();
  retired_.pop_back();
  return index;
}

void Stash::retire_if_empty(std::uint32_t index) {
  Slab& slab = slabs_[index];
  if (slab.pieces > 0 || open_ == index) return;
  if (slab.memory == nullptr) {
    file_->discard(index * kSlabBytes, kSlabBytes);
    budget_->refund_scratch(kSlabBytes);
    --slabs_in_file_;
  } else if (spare_memory_.size() < kSpareSlabs) {
    spare_memory_.push_back(slab.memory);
  } else {
    free_memory(slab.memory);
  }
  slab.memory = nullptr;
  slab.filled = 0;
  retired_.push_back(index);
}

Stash::Piece Stash::put(std::span<const std::byte> bytes) {
  if (bytes.size() > kMaxPieceBytes) throw std::length_error("a piece is too large to stash");
  std::unique_lock lock(mutex_);
  if (!open_ || slabs_[*open_].filled + bytes.size() > kSlabBytes) {
    if (const auto full = std::exchange(open_, open_slab())) retire_if_empty(*full);
  }
  Slab& slab = slabs_[*open_];
  const Piece piece{*open_, slab.filled, static_cast<std::uint32_t>(bytes.size())};
  slab.filled += (piece.bytes + kAlignment - 1) / kAlignment * kAlignment;
  ++slab.pieces;
  if (slab.memory == nullptr || bytes.empty()) {
    lock.unlock();
    if (!bytes.empty()) file_->write(file_offset(piece), bytes);
    return piece;
  }
  ++slab.copying;
  lock.unlock();
  std::memcpy(slab.memory + piece.offset, bytes.data(), bytes.size());
  --slab.copying;
  return piece;
}

void Stash::copy(Piece piece, void* to) const {
  if (piece.bytes == 0) return;
  std::unique_lock lock(mutex_);
  const Slab& slab = slabs_[piece.slab];
  if (slab.memory == nullptr) {
    lock.unlock();
    return file_->read(file_offset(piece), {static_cast<std::byte*>(to), piece.bytes});
  }
  ++slab.copying;
  lock.unlock();
  std::memcpy(to, slab.memory + piece.offset, piece.bytes);
  --slab.copying;
}

std::span<const std::byte> Stash::view(Piece piece, Buffer<std::byte>& spare) const {
  spare.resize(piece.bytes);
  copy(piece, spare.data());
  return spare;
}

void Stash::drop(Piece piece) {
  const std::lock_guard lock(mutex_);
  --slabs_[piece.slab].pieces;
  retire_if_empty(piece.slab);
}

}  // namespace graphbsp
