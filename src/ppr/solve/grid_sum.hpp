// Sums over lanes whose order does not matter.
#pragma once

#include "graphbsp/core/lanes.hpp"

namespace graphbsp::ppr {

/// Multiples of 2^-51 add up exactly as far as 4.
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
