// Several sources are searched at once, each in a lane of its own.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <type_traits>

#include "graphbsp/core/buffer.hpp"

namespace graphbsp::betweenness {

/// A vertex's numbers fill a cache line, so an edge costs one random read.
inline constexpr int kLanes = 8;
template <class Number>
using Lanes = std::array<Number, kLanes>;
/// A bit for each lane.
using LaneSet = std::uint8_t;
inline constexpr LaneSet kAllLanes = 0xFF;

template <class Visit>
void for_each_lane(unsigned lanes, Visit&& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// Adds these lanes of `terms` to `sums`. The other lanes may hold anything.
template <class Number>
void add_lanes(Lanes<Number>& sums, const Lanes<Number>& terms, LaneSet lanes) {
  if constexpr (std::is_same_v<Number, double>) {
    // Masking all lanes takes two vector instructions and no branch.
    alignas(kCacheLine) static constexpr auto kMasks = [] {
      std::array<Lanes<std::uint64_t>, kAllLanes + 1> masks{};
      for (unsigned set = 0; set <= kAllLanes; ++set) {
        for (int lane = 0; lane < kLanes; ++lane)
          masks[set][lane] = -std::uint64_t{set >> lane & 1};
      }
      return masks;
    }();
    for (int lane = 0; lane < kLanes; ++lane) {
      sums[lane] +=
          std::bit_cast<double>(std::bit_cast<std::uint64_t>(terms[lane]) & kMasks[lanes][lane]);
    }
  } else {
    for_each_lane(lanes, [&](int lane) { sums[lane] = sums[lane] + terms[lane]; });
  }
}

}  // namespace graphbsp::betweenness
