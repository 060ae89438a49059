#include "graphbsp/vertex/aggregate.hpp"

#include <algorithm>
#include <cmath>

namespace graphbsp {

void ExactSum::add(const ExactSum& other) {
  for (int i = 0; i < kLimbs; ++i) limbs_[i] += other.limbs_[i];
  not_finite_ += other.not_finite_;
}

/// Leaves each limb in [0, 2^32), but for the last, which has the sign.
void ExactSum::carry() {
  for (int i = 0; i + 1 < kLimbs; ++i) {
    limbs_[i + 1] += limbs_[i] >> kLimbBits;
    limbs_[i] &= UINT32_MAX;
  }
}

double ExactSum::total(Communicator& comm) const {
  ExactSum sum = *this;
  sum.carry();
  std::array<std::uint64_t, kLimbs + 2> words{};
  std::copy(sum.limbs_.begin(), sum.limbs_.end(), words.begin());
  std::uint64_t& plus_infinity = words[kLimbs];  // a NaN counts as both
  std::uint64_t& minus_infinity = words[kLimbs + 1];
  plus_infinity = not_finite_ <= 0 ? 0 : 1;
  minus_infinity = not_finite_ >= 0 ? 0 : 1;
  comm.sum_each(words);
  if (plus_infinity > 0) return minus_infinity > 0 ? NAN : INFINITY;
  if (minus_infinity > 0) return -INFINITY;

  for (int i = 0; i < kLimbs; ++i) sum.limbs_[i] = static_cast<std::int64_t>(words[i]);
  sum.carry();
  const bool negative = sum.limbs_.back() < 0;
  if (negative) {
    for (__int128_t& limb : sum.limbs_) limb = -limb;
    sum.carry();
  }
  int top = kLimbs - 1;
  while (top > 2 && sum.limbs_[top] == 0) --top;
  const __int128_t leading =
      (sum.limbs_[top] << kLimbBits | sum.limbs_[top - 1]) << kLimbBits | sum.limbs_[top - 2];
  constexpr int kLowestPlace = -1074;
  return std::ldexp(static_cast<double>(negative ? -leading : leading),
                    (top - 2) * kLimbBits + kLowestPlace);
}

}  // namespace graphbsp
