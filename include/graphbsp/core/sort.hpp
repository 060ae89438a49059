// Vectorised ascending sorts, on the calling thread.
#pragma once

#include <cstdint>
#include <span>

namespace graphbsp {

/// Ordered by `high`, then by `low`.
struct alignas(16) WideKey {
  std::uint64_t low;
  std::uint64_t high;
};

void sort_keys(std::span<std::uint32_t> keys);
void sort_keys(std::span<std::uint64_t> keys);
void sort_keys(std::span<WideKey> keys);

}  // namespace graphbsp
