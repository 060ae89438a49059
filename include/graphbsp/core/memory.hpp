// The rank's memory budget. Every large array is charged to it, which is how --memory is kept.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "graphbsp/core/error.hpp"

namespace graphbsp {

inline constexpr std::size_t kKiB = std::size_t{1} << 10;
inline constexpr std::size_t kMiB = std::size_t{1} << 20;
inline constexpr std::size_t kGiB = std::size_t{1} << 30;
inline constexpr std::size_t kCacheLine = 64;

namespace memory {

/// Bounds the process's resident memory from now on. What is resident already (MPI, the code)
/// counts against it, and so does what libraries are yet to take. Without a call there is no bound.
void set_limit(std::size_t resident_bytes, std::size_t library_bytes = 0);
std::size_t limit();

/// The part of the limit that is not for arrays.
std::size_t overhead();
/// What arrays may take in all, what they take now, and the difference.
std::size_t budget();
std::size_t in_use();
std::size_t available();

/// Throws the error that says how large --memory must be, unless `bytes` more are available.
void require(std::size_t bytes);
/// The limit that leaves `array_bytes` for arrays, and the error that asks for it.
std::size_t limit_for(std::size_t array_bytes);
Error shortage(std::size_t array_bytes);

std::size_t resident();
std::size_t peak_resident();

/// The size that `reallocate` needs for at least `bytes`.
std::size_t round_up(std::size_t bytes);
/// Resizes a block, or makes one from null, keeping its first `used` bytes. Blocks are
/// aligned to a cache line, and large ones lie on huge pages.
void* reallocate(void* block, std::size_t old_bytes, std::size_t new_bytes, std::size_t used);
void release(void* block, std::size_t bytes) noexcept;

}  // namespace memory
}  // namespace graphbsp
