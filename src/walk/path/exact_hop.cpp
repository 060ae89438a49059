#include "src/walk/path/exact_hop.hpp"

#include <algorithm>

namespace graphbsp::path {

std::uint32_t exact_hop(const EdgeBlock& block, std::uint32_t here, std::uint32_t previous,
                        std::span<const std::uint32_t> before, const HopBias& bias, double chance) {
  // Returns the first edge at which the running sum exceeds `goal`, or the last that counts.
  const auto scan = [&](double goal, double& sum) {
    std::uint32_t chosen = 0;
    auto near = before.begin();
    sum = 0;
    for (std::uint32_t edge = block.begin(here); edge < block.end(here) && sum <= goal; ++edge) {
      const std::uint32_t target = block.neighbors[edge];
      if (near != before.end() && *near < target)
        near = std::lower_bound(near, before.end(), target);
      const bool is_near = near != before.end() && *near == target;
      sum += block.weight(edge) * (target == previous ? bias.back : is_near ? bias.near : bias.far);
      if (block.weight(edge) > 0) chosen = target;
    }
    return chosen;
  };
  double total = 0;
  scan(std::numeric_limits<double>::infinity(), total);
  return scan(chance * total, total);
}

}  // namespace graphbsp::path
