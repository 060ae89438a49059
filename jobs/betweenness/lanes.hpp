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
using ByLane = std::array<Number, kLanes>;
/// A bit for each lane.
using LaneSet = std::uint8_t;
inline constexpr LaneSet kAllLanes = 0xFF;

template <class Visit>
void for_each_lane(unsigned lanes, Visit&& visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(std::countr_zero(lanes));
}

/// Adds these lanes of `terms` to `sums`. The others are not read, as a thread may be writing them.
template <class Number>
void add_lanes(ByLane<Number>& sums, const ByLane<Number>& terms, LaneSet lanes) {
  if constexpr (std::is_same_v<Number, double>) {
    // Choosing the address takes no branch.
    static constexpr double kNothing = 0;
    for (int lane = 0; lane < kLanes; ++lane) {
      const double* const choices[] = {&kNothing, &terms[lane]};
      sums[lane] += *choices[lanes >> lane & 1];
    }
  } else {
    for_each_lane(lanes, [&](int lane) { sums[lane] = sums[lane] + terms[lane]; });
  }
}

}  // namespace graphbsp::betweenness
