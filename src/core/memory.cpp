#include "graphbsp/core/memory.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>

#include "graphbsp/core/error.hpp"

namespace graphbsp {

namespace memory {
namespace {

constexpr std::size_t kPage = 4 * kKiB;
constexpr std::size_t kHugePage = 2 * kMiB;
// From here up, blocks are mapped, so that freeing one always lowers the resident size.
constexpr std::size_t kMappedBytes = 256 * kKiB;
// For what is not charged: stacks, small objects, MPI's buffers and code not yet paged in.
constexpr std::size_t kUnchargedBytes = 12 * kMiB;
constexpr std::size_t kUnchargedShare = 50;

std::size_t resident_limit = SIZE_MAX / 4;
std::size_t overhead_bytes = 0;
std::atomic<std::size_t> charged = 0;

std::size_t status_field(std::string_view name) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(name)) return std::stoull(line.substr(name.size())) * kKiB;
  }
  return 0;
}

void* map(std::size_t bytes) {
  const std::size_t slack = bytes >= kHugePage ? kHugePage : 0;
  void* area =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED) return nullptr;
  if (slack == 0) return area;
  // Only aligned stretches get huge pages.
  const std::size_t lead = -reinterpret_cast<std::uintptr_t>(area) % kHugePage;
  std::byte* block = static_cast<std::byte*>(area) + lead;
  if (lead > 0) munmap(area, lead);
  munmap(block + bytes, slack - lead);
  madvise(block, bytes, MADV_HUGEPAGE);
  return block;
}

void* allocate(std::size_t bytes) {
  return bytes >= kMappedBytes ? map(bytes) : std::aligned_alloc(kCacheLine, bytes);
}

/// Moves the pages instead of their contents, so that growing never needs both sizes at once.
void* remap(void* block, std::size_t old_bytes, std::size_t new_bytes) {
  if (new_bytes < old_bytes) return mremap(block, old_bytes, new_bytes, 0);
  void* place = map(new_bytes);
  if (place == nullptr) return MAP_FAILED;
  void* moved = mremap(block, old_bytes, new_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place);
  if (moved != MAP_FAILED) madvise(moved, new_bytes, MADV_HUGEPAGE);
  return moved;
}

Error refused(std::size_t bytes) {
  return failure("out of memory: the system refused {} on top of {}", format_bytes(bytes),
                 format_bytes(resident()));
}

}  // namespace

void set_limit(std::size_t resident_bytes, std::size_t library_bytes) {
  malloc_trim(0);
  resident_limit = resident_bytes;
  const std::size_t present = resident();
  overhead_bytes = present - std::min(present, in_use()) + library_bytes + kUnchargedBytes +
                   resident_bytes / kUnchargedShare;
}

std::size_t limit() { return resident_limit; }
std::size_t overhead() { return overhead_bytes; }
std::size_t budget() { return resident_limit - std::min(resident_limit, overhead_bytes); }
std::size_t in_use() { return charged; }
std::size_t available() { return budget() - std::min(budget(), in_use()); }
std::size_t resident() { return status_field("VmRSS:"); }
std::size_t peak_resident() { return status_field("VmHWM:"); }

std::size_t limit_for(std::size_t array_bytes) {
  const std::size_t fixed = overhead_bytes - std::min(overhead_bytes, limit() / kUnchargedShare);
  const std::size_t needed = fixed + array_bytes;
  // The last term outweighs the rounding in a message, and the start-up's own variation.
  return needed + needed / (kUnchargedShare - 1) + std::max(2 * kMiB, needed / 20);
}

Error shortage(std::size_t array_bytes) {
  return failure("this run needs at least {} a rank and has {}: raise --memory or add ranks",
                 format_bytes(limit_for(array_bytes)), format_bytes(resident_limit));
}

void require(std::size_t bytes) {
  if (bytes > available()) throw shortage(in_use() + bytes);
}

std::size_t round_up(std::size_t bytes) {
  const std::size_t unit = bytes + kCacheLine > kMappedBytes ? kPage : kCacheLine;
  return (bytes + unit - 1) / unit * unit;
}

void* reallocate(void* block, std::size_t old_bytes, std::size_t new_bytes, std::size_t used) {
  if (new_bytes == old_bytes) return block;
  if (new_bytes > old_bytes) require(new_bytes - old_bytes);
  if (std::min(old_bytes, new_bytes) >= kMappedBytes) {
    void* moved = remap(block, old_bytes, new_bytes);
    if (moved == MAP_FAILED) throw refused(new_bytes - old_bytes);
    charged += new_bytes - old_bytes;
    return moved;
  }
  void* fresh = nullptr;
  if (new_bytes > 0) {
    fresh = allocate(new_bytes);
    if (fresh == nullptr) throw refused(new_bytes);
    charged += new_bytes;
    if (block != nullptr) std::memcpy(fresh, block, used);
  }
  release(block, old_bytes);
  return fresh;
}

void release(void* block, std::size_t bytes) noexcept {
  if (block == nullptr) return;
  charged -= bytes;
  if (bytes >= kMappedBytes) {
    munmap(block, bytes);
  } else {
    std::free(block);
  }
}

}  // namespace memory
}  // namespace graphbsp
