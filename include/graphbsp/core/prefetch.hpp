// Random reads that overlap.
#pragma once

#include <algorithm>
#include <cstddef>

namespace graphbsp {

/// The prefetch distance. A read from memory takes some 300 ns, and one can complete every 3 ns, so
/// about a hundred should be in flight.
inline constexpr std::size_t kReadsAhead = 128;

enum class Access { kRead, kReadOnce, kWrite };

template <Access kAccess = Access::kRead>
void prefetch(const void* address) {
  __builtin_prefetch(address, kAccess == Access::kWrite, kAccess == Access::kReadOnce ? 0 : 3);
  asm volatile("");  // or GCC drops calls of a function that does nothing but prefetch
}

/// Calls `visit(i)` for each i below `count`, kReadsAhead calls after `fetch(i)`.
template <class Fetch, class Visit>
[[gnu::always_inline]] inline void with_prefetch(std::size_t count, Fetch&& fetch, Visit&& visit) {
  const std::size_t lead = std::min(kReadsAhead, count);
  for (std::size_t i = 0; i < lead; ++i) fetch(i);
  for (std::size_t i = 0; i < count; ++i) {
    fetch(std::min(i + lead, count - 1));
    visit(i);
  }
}

}  // namespace graphbsp
