// Counts of shortest paths that a double cannot hold. A grid of 600 by 600 has over 1e350 of them.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace graphbsp::betweenness {

/// A number that is not negative, in the 8 bytes of a double: 24 bits of exponent and 40 of
/// fraction. As for a double, all zeros are 0, and larger bits are a larger number.
class WideNumber {
 public:
  WideNumber() = default;
  /// Of a positive, normal double, times 2 to the power of `exponent`.
  constexpr explicit WideNumber(double value, std::int64_t exponent = 0)
      : bits_(((std::bit_cast<std::int64_t>(value) + kHalfOfLastPlace) >> kDroppedBits) +
              (exponent + kBias - kDoubleBias) * kExponentUnit) {}

  /// Up to here, products and quotients stay in range too.
  static constexpr WideNumber limit() { return WideNumber(1, kBias / 2); }

  explicit operator double() const {
    return bits_ == 0 ? 0 : std::ldexp(mantissa(), static_cast<int>(exponent()));
  }
  auto operator<=>(const WideNumber&) const = default;

  friend WideNumber operator+(WideNumber a, WideNumber b) {
    const WideNumber high = std::max(a, b);
    const WideNumber low = std::min(a, b);
    const std::int64_t shift = high.exponent() - low.exponent();
    if (low.bits_ == 0 || shift > kFractionBits + 1) return high;
    const auto scale = std::bit_cast<double>((kDoubleBias - shift) << kDoubleFractionBits);
    return WideNumber(high.mantissa() + low.mantissa() * scale, high.exponent());
  }
  friend WideNumber operator*(WideNumber a, WideNumber b) {
    if (a.bits_ == 0 || b.bits_ == 0) return {};
    return WideNumber(a.mantissa() * b.mantissa(), a.exponent() + b.exponent());
  }
  /// Neither may be 0.
  friend WideNumber operator/(WideNumber a, WideNumber b) {
    return WideNumber(a.mantissa() / b.mantissa(), a.exponent() - b.exponent());
  }

 private:
  static constexpr int kFractionBits = 40;
  static constexpr int kDoubleFractionBits = 52;
  static constexpr int kDroppedBits = kDoubleFractionBits - kFractionBits;
  static constexpr std::int64_t kHalfOfLastPlace = 1 << (kDroppedBits - 1);
  static constexpr std::uint64_t kExponentUnit = std::uint64_t{1} << kFractionBits;
  static constexpr std::int64_t kBias = 1 << 23;
  static constexpr std::int64_t kDoubleBias = 1023;

  std::int64_t exponent() const {
    return static_cast<std::int64_t>(bits_ >> kFractionBits) - kBias;
  }
  /// From 1 to below 2.
  double mantissa() const {
    return std::bit_cast<double>((bits_ % kExponentUnit + kDoubleBias * kExponentUnit)
                                 << kDroppedBits);
  }

  std::uint64_t bits_ = 0;
};

}  // namespace graphbsp::betweenness
