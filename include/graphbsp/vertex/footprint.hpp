// What the engine's parts take of a rank's memory, for a job's footprint.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "graphbsp/graph/graph.hpp"

namespace graphbsp {

/// As if edges fell at random; a graph whose ids carry locality has fewer.
inline std::uint64_t expected_ghosts(const GraphShare& share) {
  const double all = std::max<double>(1, share.graph.vertices);
  const double others = std::max(0.0, all - share.vertices);
  return static_cast<std::uint64_t>(others * -std::expm1(-(share.edges / all)));
}

/// A value for each vertex and ghost, and the plan by which ghosts get theirs.
inline std::uint64_t slot_bytes(const GraphShare& share, std::uint64_t value_bytes) {
  return share.vertices * value_bytes + expected_ghosts(share) * (value_bytes + 8);
}

}  // namespace graphbsp
