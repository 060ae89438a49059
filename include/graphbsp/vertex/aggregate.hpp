// A value that all vertices contribute to, with the same bits on any ranks and threads.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/vertex/rule.hpp"

namespace graphbsp {

/// Sums doubles with no rounding until the end, so that their order does not matter.
class ExactSum {
 public:
  void add(double term) {
    const auto bits = std::bit_cast<std::int64_t>(term);
    const int exponent = static_cast<int>(bits >> kFractionBits & kNotFinite);
    if (exponent == kNotFinite) [[unlikely]] {
      not_finite_ += term;
      return;
    }
    const int normal = exponent > 0 ? 1 : 0;
    const std::int64_t digits = (bits & (kHiddenBit - 1)) + normal * kHiddenBit;
    const unsigned place = exponent - normal;
    limbs_[place / kLimbBits] +=
        __int128_t{bits < 0 ? -digits : digits} * (std::int64_t{1} << place % kLimbBits);
  }
  void add(const ExactSum& other);
  /// Collective: the sum over all ranks, to within a unit in the last place.
  double total(Communicator& comm) const;

 private:
  static constexpr int kFractionBits = 52;
  static constexpr std::int64_t kHiddenBit = std::int64_t{1} << kFractionBits;
  static constexpr int kNotFinite = 2047;
  /// Limb i counts units of 2^(32 i - 1074), and has room for 2^43 terms.
  static constexpr int kLimbBits = 32;
  static constexpr int kLimbs = 68;

  void carry();

  std::array<__int128_t, kLimbs> limbs_{};
  double not_finite_ = 0;
};

/// `add` is safe from many threads. `take` is collective: it returns the combination of all that
/// was added on any rank, and starts afresh.
template <class Combine>
class Aggregate {
  static_assert(OrderFree<Combine>, "an aggregate needs an order-free combiner, or Sum<double>");

 public:
  using Value = typename Combine::Value;

  void add(const Value& value) {
    Value& mine = parts_.mine().value;
    mine = Combine::combine(mine, value);
  }

  Value take(Communicator& comm) {
    Value total = Combine::identity();
    parts_.for_each(
        [&](Part& part) { total = Combine::combine(total, std::exchange(part, {}).value); });
    const Inbox<Value> by_rank = all_gather<Value>(comm, {&total, 1});
    total = Combine::identity();
    for (const Value& value : by_rank.records) total = Combine::combine(total, value);
    return total;
  }

 private:
  struct Part {
    Value value = Combine::identity();
  };
  PerThread<Part> parts_;
};

template <>
class Aggregate<Sum<double>> {
 public:
  void add(double value) { parts_.mine().add(value); }

  double take(Communicator& comm) {
    ExactSum sum;
    parts_.for_each([&](ExactSum& part) { sum.add(std::exchange(part, {})); });
    return sum.total(comm);
  }

 private:
  PerThread<ExactSum> parts_;
};

}  // namespace graphbsp
