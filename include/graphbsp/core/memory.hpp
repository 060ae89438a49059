// The current session's memory. Every large array is charged to its budget, which is how --memory
// is kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "graphbsp/core/error.hpp"

namespace graphbsp {

inline constexpr std::size_t kKiB = std::size_t{1} << 10;
inline constexpr std::size_t kMiB = std::size_t{1} << 20;
inline constexpr std::size_t kGiB = std::size_t{1} << 30;
inline constexpr std::size_t kCacheLine = 64;

namespace memory {

class Budget;

/// Bounds the process's resident memory from now on. Without a call there is no bound.
void set_limit(std::size_t resident_bytes);
std::size_t limit();

/// The part of the limit that is not for arrays.
std::size_t overhead();
/// What arrays may take in all, what they take now, and the difference. What a Stash holds counts
/// as available, since it makes way.
std::size_t budget();
std::size_t in_use();
std::size_t available();

/// Of the whole process.
std::size_t resident();
std::size_t peak_resident();
/// A size from /proc/self/status, such as "VmSize:".
std::size_t process_status(std::string_view field);

/// Permission to take memory that the run could do without, as for a larger batch or a cache. It
/// comes out of what is left beside the job's footprint and earlier grants. Keep it as long as the
/// memory, and state what is wanted as Footprint::optional_bytes.
class Grant {
 public:
  Grant() = default;
  /// Of as much of `wanted` as can be spared, which may be nothing, and differs between ranks.
  explicit Grant(std::size_t wanted);
  /// Of all of `wanted`, or of nothing.
  static Grant whole(std::size_t wanted);

  Grant(Grant&& other) noexcept { *this = std::move(other); }
  Grant& operator=(Grant&& other) noexcept {
    budget_.swap(other.budget_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Grant();

  std::size_t bytes() const { return bytes_; }

 private:
  std::shared_ptr<Budget> budget_;
  std::size_t bytes_ = 0;
};

/// Memory that is charged to the budget under which it was first taken. It is aligned to a cache
/// line, and lies on huge pages if it is large.
class Block {
 public:
  Block() = default;
  Block(Block&& other) noexcept { swap(other); }
  Block& operator=(Block&& other) noexcept {
    swap(other);
    return *this;
  }
  ~Block() {
    if (data_ != nullptr) release();
  }
  void swap(Block& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(bytes_, other.bytes_);
    budget_.swap(other.budget_);
  }

  void* data() const { return data_; }
  std::size_t bytes() const { return bytes_; }
  /// To at least `bytes`, keeping the first `used`.
  void resize(std::size_t bytes, std::size_t used);

 private:
  void release() noexcept;

  void* data_ = nullptr;
  std::size_t bytes_ = 0;
  std::shared_ptr<Budget> budget_;
};

/// Pages that the caller charges itself.
void* map_pages(std::size_t bytes);
void unmap_pages(void* pages, std::size_t bytes) noexcept;

/// Counts bytes of scratch files while it lasts.
std::shared_ptr<void> hold_scratch(std::size_t bytes);

}  // namespace memory
}  // namespace graphbsp
