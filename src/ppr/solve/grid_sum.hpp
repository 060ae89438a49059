// Sums over lanes whose order does not matter.
#pragma once

#include "graphbsp/core/lanes.hpp"

namespace graphbsp::ppr {

/// Adding and then subtracting 2 rounds a term in [0, 2] to a multiple of 2^-51. Such multiples add
/// up exactly in a double as long as the sum is at most 4.
template <std::size_t kWidth>
struct GridSum {
  using Value = Lanes<double, kWidth>;
  static constexpr bool kOrderFree = true;
  static constexpr double kExactUpTo = 4;
  static constexpr double kRounding = 0x1p-52;

  static Value identity() { return {}; }
  static Value combine(const Value& a, const Value& b) { return a + b; }
  template <class Real>
  [[gnu::always_inline]] static void add(Value& sum, const Lanes<Real, kWidth>& term) {
    sum = sum + (term.template as<double>() + 2.0 + -2.0);
  }
};

}  // namespace graphbsp::ppr
