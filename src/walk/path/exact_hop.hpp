// One biased hop, drawn from its exact distribution. It costs the vertex's degree.
#pragma once

#include "graphbsp/walk/walks.hpp"

namespace graphbsp::path {

/// `here` has an edge of some weight. `before` holds the out-neighbours of `previous`.
std::uint32_t exact_hop(const EdgeBlock& block, std::uint32_t here, std::uint32_t previous,
                        std::span<const std::uint32_t> before, const HopBias& bias, double chance);

}  // namespace graphbsp::path
