// A number for each source or column of a batch, side by side, so that one vector instruction
// serves many. Each lane's result is that of plain arithmetic, whatever the width and the CPU.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

namespace graphbsp {

namespace detail {

template <class Real, std::size_t kCount>
struct Register {
  using Type [[gnu::vector_size(kCount * sizeof(Real))]] = Real;
};
template <class Real>
struct Register<Real, 1> {
  using Type = Real;
};

}  // namespace detail

/// Everything is inlined, so that it gets the instructions of the kernel that uses it.
template <class Real, std::size_t kWidth>
struct Lanes {
  /// Lanes to a register of AVX2.
  static constexpr std::size_t kPerPart = std::min(kWidth, 32 / sizeof(Real));
  static constexpr std::size_t kParts = kWidth / kPerPart;
  using Part = typename detail::Register<Real, kPerPart>::Type;

  alignas(sizeof(Part)) Part parts[kParts];

  Real operator[](std::size_t lane) const {
    Real value;
    std::memcpy(&value, reinterpret_cast<const char*>(parts) + lane * sizeof(Real), sizeof(Real));
    return value;
  }
  void set(std::size_t lane, double value) {
    const auto rounded = static_cast<Real>(value);
    std::memcpy(reinterpret_cast<char*>(parts) + lane * sizeof(Real), &rounded, sizeof(Real));
  }
  [[gnu::always_inline]] static Lanes all(Real value) { return Lanes{} + value; }

  [[gnu::always_inline]] friend Lanes operator+(const Lanes& a, const Lanes& b) {
    return make([&](Part& out, std::size_t i) { out = a.parts[i] + b.parts[i]; });
  }
  [[gnu::always_inline]] friend Lanes operator-(const Lanes& a, const Lanes& b) {
    return make([&](Part& out, std::size_t i) { out = a.parts[i] - b.parts[i]; });
  }
  [[gnu::always_inline]] friend Lanes operator*(const Lanes& a, const Lanes& b) {
    return make([&](Part& out, std::size_t i) { out = a.parts[i] * b.parts[i]; });
  }
  [[gnu::always_inline]] friend Lanes operator+(const Lanes& a, Real b) {
    return make([&](Part& out, std::size_t i) { out = a.parts[i] + b; });
  }
  [[gnu::always_inline]] friend Lanes operator*(const Lanes& a, Real b) {
    return make([&](Part& out, std::size_t i) { out = a.parts[i] * b; });
  }
  /// In each lane, a > b ? then : otherwise.
  [[gnu::always_inline]] friend Lanes if_above(const Lanes& a, const Lanes& b, const Lanes& then,
                                               const Lanes& otherwise) {
    return make([&](Part& out, std::size_t i) {
      out = a.parts[i] > b.parts[i] ? then.parts[i] : otherwise.parts[i];
    });
  }
  [[gnu::always_inline]] friend Lanes max(const Lanes& a, const Lanes& b) {
    return if_above(a, b, a, b);
  }
  [[gnu::always_inline]] friend Lanes abs(const Lanes& a) { return max(a, Lanes{} - a); }

  template <class Other>
  [[gnu::always_inline]] Lanes<Other, kWidth> as() const {
    Real from[kWidth];
    Other to[kWidth];
    Lanes<Other, kWidth> result;
    std::memcpy(from, parts, sizeof from);
    for (std::size_t lane = 0; lane < kWidth; ++lane) to[lane] = static_cast<Other>(from[lane]);
    std::memcpy(result.parts, to, sizeof to);
    return result;
  }

  /// A bit for each lane in which this is above `other`.
  [[gnu::always_inline]] std::uint32_t above(const Lanes& other) const {
    std::uint32_t bits = 0;
    for (std::size_t lane = 0; lane < kWidth; ++lane) {
      bits |= (*this)[lane] > other[lane] ? 1U << lane : 0;
    }
    return bits;
  }

 private:
  [[gnu::always_inline]] static Lanes make(auto fill) {
    Lanes result;
#pragma GCC unroll 4
    for (std::size_t i = 0; i < kParts; ++i) fill(result.parts[i], i);
    return result;
  }
};

}  // namespace graphbsp
