// Counts distinct values in 16 KiB, with a standard error of 0.8% (HyperLogLog).
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <vector>

#include "graphbsp/comm/exchange.hpp"
#include "graphbsp/core/random.hpp"

namespace graphbsp {

class DistinctCount {
 public:
  void add(std::uint64_t value) {
    const std::uint64_t hash = random_bits(value, kBits);
    std::uint8_t& longest = runs_[hash >> (64 - kBits)];
    longest = std::max<std::uint8_t>(longest, std::countr_zero(hash) + 1);
  }

  double estimate() const {
    const double registers = runs_.size();
    double sum = 0;
    for (const std::uint8_t run : runs_) sum += std::ldexp(1.0, -run);
    const double harmonic = 0.7213 * registers * registers / sum;
    // Few values are better counted by the registers that they leave empty.
    const double empty = std::ranges::count(runs_, 0);
    return harmonic < 3 * registers && empty > 0 ? registers * std::log(registers / empty)
                                                 : harmonic;
  }

  /// Collective. Of all ranks' values.
  double estimate_over(Communicator& comm) const {
    DistinctCount all;
    std::vector<std::size_t> next(comm.size());
    const Parcel parcel{0, std::as_bytes(std::span(runs_))};
    exchange<std::uint8_t>(comm, {&parcel, 1}, [&](int sender, std::span<const std::uint8_t> runs) {
      for (const std::uint8_t run : runs) {
        std::uint8_t& longest = all.runs_[next[sender]++];
        longest = std::max(longest, run);
      }
    });
    return comm.max(std::llround(all.estimate()));
  }

 private:
  static constexpr int kBits = 14;

  /// The registers, indexed by a hash's top bits. Each holds the most trailing zeros seen, plus
  /// one.
  std::vector<std::uint8_t> runs_ = std::vector<std::uint8_t>(1 << kBits);
};

}  // namespace graphbsp
