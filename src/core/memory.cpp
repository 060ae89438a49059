#include "graphbsp/core/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string_view>

#include "graphbsp/core/saturate.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp::memory {
namespace {

constexpr std::size_t kPage = 4 * kKiB;
constexpr std::size_t kHugePage = 2 * kMiB;
// From here up, blocks are mapped, so that freeing one always lowers the resident size.
constexpr std::size_t kMappedBytes = 256 * kKiB;

Budget& current() { return Session::current().budget(); }

std::size_t round_up(std::size_t bytes) {
  const std::size_t unit = bytes + kCacheLine > kMappedBytes ? kPage : kCacheLine;
  return (bytes + unit - 1) / unit * unit;
}

/// `map`, `allocate`, `remap` and `reallocate` return null if the system refuses.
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
  void* place = new_bytes > old_bytes ? map(new_bytes) : nullptr;
  void* moved = MAP_FAILED;
  if (place != nullptr) {
    moved = mremap(block, old_bytes, new_bytes, MREMAP_MAYMOVE | MREMAP_FIXED, place);
  }
  // Under `ulimit -v` there may be no addresses for an aligned place beside the old one.
  if (moved == MAP_FAILED) moved = mremap(block, old_bytes, new_bytes, MREMAP_MAYMOVE);
  if (moved == MAP_FAILED) return nullptr;
  madvise(moved, new_bytes, MADV_HUGEPAGE);
  return moved;
}

void deallocate(void* block, std::size_t bytes) noexcept {
  if (bytes >= kMappedBytes) {
    munmap(block, bytes);
  } else {
    std::free(block);
  }
}

void* reallocate(void* block, std::size_t old_bytes, std::size_t new_bytes, std::size_t used) {
  if (std::min(old_bytes, new_bytes) >= kMappedBytes) return remap(block, old_bytes, new_bytes);
  void* fresh = allocate(new_bytes);
  if (fresh == nullptr || block == nullptr) return fresh;
  std::memcpy(fresh, block, used);
  deallocate(block, old_bytes);
  return fresh;
}

Error refused(std::size_t bytes) {
  return failure("out of memory: the system refused {} on top of {}", format_bytes(bytes),
                 format_bytes(resident()));
}

}  // namespace

void set_limit(std::size_t resident_bytes) { current().limit_process(resident_bytes); }
std::size_t limit() { return current().limit(); }
std::size_t overhead() { return limit() - budget(); }
std::size_t budget() { return current().array_bytes(); }
std::size_t in_use() { return current().in_use(); }
std::size_t available() { return budget() - std::min(budget(), in_use()); }
std::size_t resident() { return process_status("VmRSS:"); }
std::size_t peak_resident() { return process_status("VmHWM:"); }

std::size_t process_status(std::string_view field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stoull(line.substr(field.size())) * kKiB;
  }
  return 0;
}

Grant::Grant(std::size_t wanted)
    : budget_(Session::current().settings().budget), bytes_(budget_->grant(wanted)) {}

Grant Grant::whole(std::size_t wanted) {
  Grant grant(wanted);
  return grant.bytes() == wanted ? std::move(grant) : Grant();
}

Grant::~Grant() {
  if (budget_) budget_->end_grant(bytes_);
}

void Block::resize(std::size_t bytes, std::size_t used) {
  bytes = round_up(bytes);
  if (bytes == bytes_) return;
  if (bytes == 0) return release();
  if (data_ == nullptr) budget_ = Session::current().settings().budget;
  const std::size_t growth = saturating_sub(bytes, bytes_);
  budget_->charge(growth);
  void* const moved = reallocate(data_, bytes_, bytes, used);
  budget_->refund(moved == nullptr ? growth : bytes_ + growth - bytes);
  if (moved == nullptr) throw refused(growth);
  data_ = moved;
  bytes_ = bytes;
}

void Block::release() noexcept {
  deallocate(std::exchange(data_, nullptr), bytes_);
  budget_->refund(std::exchange(bytes_, 0));
}

void* map_pages(std::size_t bytes) {
  void* const pages = map(bytes);
  if (pages == nullptr) throw refused(bytes);
  return pages;
}

void unmap_pages(void* pages, std::size_t bytes) noexcept { munmap(pages, bytes); }

std::shared_ptr<void> hold_scratch(std::size_t bytes) {
  const std::shared_ptr<Budget> budget = Session::current().settings().budget;
  budget->charge_scratch(bytes);
  return {budget.get(), [budget, bytes](void*) { budget->refund_scratch(bytes); }};
}

}  // namespace graphbsp::memory
