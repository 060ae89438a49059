// Holds pieces of data until they are needed: in memory while the budget has room to spare, and
// in a scratch file beyond that. Safe to use from many threads.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "graphbsp/core/buffer.hpp"
#include "graphbsp/core/file.hpp"

namespace graphbsp {

class Stash {
 public:
  /// One huge page.
  static constexpr std::size_t kMaxPieceBytes = 2 * kMiB;

  struct Piece {
    std::uint32_t slab;
    std::uint32_t offset;
    std::uint32_t bytes;
  };

  /// Pieces stay in memory while the rank's arrays, these included, take under half of the budget.
  Stash() : Stash(memory::budget() / 2) {}
  /// The same, up to `memory_ceiling` bytes of arrays.
  explicit Stash(std::size_t memory_ceiling) : memory_ceiling_(memory_ceiling) {}

  Piece put(std::span<const std::byte> bytes);
  /// The piece where it lies, or read into `spare`. Aligned to 16 bytes.
  std::span<const std::byte> view(Piece piece, Buffer<std::byte>& spare) const;
  void copy(Piece piece, void* to) const;
  /// The piece will not be read again.
  void drop(Piece piece);

 private:
  struct Slab {
    Buffer<std::byte> memory;  // empty if the slab is in the file
    std::uint32_t filled = 0;
    std::uint32_t pieces = 0;
  };

  std::uint32_t open_slab();
  void retire_if_empty(std::uint32_t slab);
  const std::byte* address(Piece piece) const;

  std::size_t memory_ceiling_;
  mutable std::mutex mutex_;
  std::deque<Slab> slabs_;
  std::optional<std::uint32_t> open_;
  std::vector<std::uint32_t> retired_;
  std::vector<Buffer<std::byte>> spare_memory_;
  std::optional<File> file_;
};

}  // namespace graphbsp
