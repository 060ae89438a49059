// Subtraction of sizes that cannot wrap around.
#pragma once

#include <cstdint>

namespace graphbsp {

/// `amount - taken`, or 0 if more is taken than there is.
constexpr std::uint64_t saturating_sub(std::uint64_t amount, std::uint64_t taken) {
  return amount > taken ? amount - taken : 0;
}

}  // namespace graphbsp
