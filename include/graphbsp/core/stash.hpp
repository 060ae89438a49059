// Holds pieces of data until they are needed: in memory that nothing else wants, and in a scratch
// file beyond that. When an array needs the room, pieces move to the file. Safe to use from many
// threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "graphbsp/core/budget.hpp"
#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/file.hpp"

namespace graphbsp {

class Stash final : private memory::Spiller {
 public:
  /// One huge page, which is also the size of a slab.
  static constexpr std::size_t kMaxPieceBytes = 2 * kMiB;

  struct Piece {
    std::uint32_t slab;
    std::uint32_t offset;
    std::uint32_t bytes;
  };

  /// Keeps at most `memory_bytes` in memory, even where there is room for more.
  explicit Stash(std::size_t memory_bytes);
  Stash() : Stash(SIZE_MAX) {}
  ~Stash();
  Stash(const Stash&) = delete;
  Stash& operator=(const Stash&) = delete;

  Piece put(std::span<const std::byte> bytes);
  void copy(Piece piece, void* to) const;
  /// A copy of the piece, in `spare`.
  std::span<const std::byte> view(Piece piece, Buffer<std::byte>& spare) const;
  /// The piece will not be read again.
  void drop(Piece piece);

 private:
  struct Slab {
    std::byte* memory = nullptr;  // null if the slab is in the file
    std::uint32_t filled = 0;
    std::uint32_t pieces = 0;
    /// The threads that are copying to or from it. It is not spilled meanwhile.
    mutable std::atomic<std::uint32_t> copying = 0;
  };

  void spill() override;
  std::byte* take_memory();
  void free_memory(std::byte* memory) noexcept;
  void take_file_space();
  std::uint32_t open_slab();
  void retire_if_empty(std::uint32_t slab);

  std::shared_ptr<memory::Budget> budget_;
  std::size_t slabs_allowed_;  // how many more it may keep in memory
  mutable std::mutex mutex_;
  std::deque<Slab> slabs_;
  std::size_t spill_cursor_ = 0;
  std::size_t slabs_in_file_ = 0;
  std::optional<std::uint32_t> open_;
  std::vector<std::uint32_t> retired_;
  std::vector<std::byte*> spare_memory_;
  std::optional<File> file_;
};

}  // namespace graphbsp
