#include "graphbsp/core/budget.hpp"

#include <malloc.h>

#include <algorithm>

#include "graphbsp/core/memory.hpp"
#include "graphbsp/core/saturate.hpp"

namespace graphbsp::memory {
namespace {

// For what is not charged: stacks, small objects, MPI's buffers and code not yet paged in.
constexpr std::size_t kUnchargedBytes = 12 * kMiB;
constexpr std::size_t kUnchargedShare = 50;

void raise_to(std::atomic<std::size_t>& peak, std::size_t value) {
  for (std::size_t seen = peak; seen < value && !peak.compare_exchange_weak(seen, value);) {
  }
}

}  // namespace

void Budget::limit_process(std::size_t resident_bytes, std::size_t library_bytes) {
  malloc_trim(0);
  limit_ = resident_bytes;
  resident_at_start_ = saturating_sub(resident(), charged_);
  process_bytes_ = resident_at_start_ + library_bytes + kUnchargedBytes;
  array_bytes_ = saturating_sub(limit_, process_bytes_ + limit_ / kUnchargedShare);
}

std::size_t Budget::in_use() const { return saturating_sub(charged_, spillable_); }

std::size_t Budget::limit_for(std::size_t array_bytes) const {
  const std::size_t needed = process_bytes_ + array_bytes;
  // The last term is a margin: the figure must still work after a message has rounded it, and in a
  // run whose start-up takes a little more memory.
  return needed + needed / (kUnchargedShare - 1) + std::max(2 * kMiB, needed / 20);
}

Error Budget::shortage(std::size_t array_bytes) const {
  return failure("this run needs at least {} a rank and has {}: raise --memory or add ranks{}",
                 format_bytes(limit_for(array_bytes)), format_bytes(limit_),
                 scratch_is_memory_
                     ? ", or give --scratch a folder on a disk, as the present one is in memory"
                     : "");
}

bool Budget::try_charge(std::size_t bytes) {
  std::size_t before = charged_;
  do {
    if (bytes > saturating_sub(array_bytes_, before)) return false;
  } while (!charged_.compare_exchange_weak(before, before + bytes));
  raise_to(peak_, before + bytes);
  return true;
}

void Budget::charge(std::size_t bytes) {
  while (!try_charge(bytes)) {
    if (bytes > saturating_sub(array_bytes_, in_use())) {
      ++refusals_;
      // The plan did not foresee this array, and others may follow, so ask for a generous amount.
      throw shortage(std::max<std::size_t>(promised_, in_use()) + 2 * bytes + in_use() / 2);
    }
    const std::lock_guard lock(spillers_mutex_);
    for (Spiller* spiller : spillers_) spiller->spill();
  }
  raise_to(unspillable_peak_, in_use());
}

bool Budget::charge_spillable(std::size_t bytes) {
  spillable_ += bytes;  // first, so that in_use() never counts these
  if (try_charge(bytes)) return true;
  spillable_ -= bytes;
  return false;
}

void Budget::refund_spillable(std::size_t bytes) noexcept {
  charged_ -= bytes;
  spillable_ -= bytes;
}

void Budget::add(Spiller& spiller) {
  const std::lock_guard lock(spillers_mutex_);
  spillers_.push_back(&spiller);
}

void Budget::remove(Spiller& spiller) {
  const std::lock_guard lock(spillers_mutex_);
  std::erase(spillers_, &spiller);
}

void Budget::charge_scratch(std::size_t bytes) {
  if (scratch_is_memory_) charge(bytes);
  raise_to(scratch_peak_, scratch_ += bytes);
}

void Budget::refund_scratch(std::size_t bytes) noexcept {
  if (scratch_is_memory_) refund(bytes);
  scratch_ -= bytes;
}

std::size_t Budget::grant(std::size_t wanted) {
  const std::size_t spare = saturating_sub(array_bytes_, std::max(promised_ + granted_, in_use()));
  const std::size_t bytes = std::min(wanted, grant_from(spare));
  granted_ += bytes;
  return bytes;
}

}  // namespace graphbsp::memory
