// Hashing, and random numbers that are a function of what is being decided.
#pragma once

#include <cstdint>

namespace graphbsp {

inline constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

/// A bijection in which every input bit reaches every output bit (SplitMix64's finaliser).
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ x >> 30) * 0xBF58476D1CE4E5B9;
  x = (x ^ x >> 27) * 0x94D049BB133111EB;
  return x ^ x >> 31;
}

/// 64 random bits for the decision that `key` and the further keys name, in that order.
template <class... Keys>
constexpr std::uint64_t random_bits(std::uint64_t key, Keys... further) {
  ((key = mix(key + kGoldenRatio) ^ static_cast<std::uint64_t>(further)), ...);
  return mix(key + kGoldenRatio);
}

/// Scales random bits to [0, bound).
constexpr std::uint64_t below(std::uint64_t bits, std::uint64_t bound) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(bits) * bound >> 64);
}

/// Scales random bits to [0, 1).
constexpr double unit_interval(std::uint64_t bits) {
  return static_cast<double>(static_cast<std::int64_t>(bits >> 11)) * 0x1p-53;
}

}  // namespace graphbsp
