// What a run to a tolerance needs: the size of each iteration's change, and a way to hasten its
// end.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "graphbsp/vertex/aggregate.hpp"

namespace graphbsp::pagerank {

/// Score that is caught in a closed set of vertices settles only by the factor d, the damping, in
/// each iteration, or swings between two halves of the set by -d. The rest usually settles sooner.
/// Once the change shrinks by about d, two iterations therefore scale their steps by 1 / (1 + d)
/// and 1 / (1 - d), which cancels both kinds of error. That is Haveliwala and Kamvar's power
/// extrapolation, without a copy of the scores.
///
/// It can make other errors larger. So it is tried again only once it has proved to be a gain.
class Extrapolation {
 public:
  /// The most by which it can multiply the change, against plain iterations.
  static double greatest_loss(double damping) { return 2 / (1 - damping * damping); }

  /// For the next iteration; 1 is a plain one.
  double step_size(double damping) const {
    return steps_left_ == 0 ? 1 : 1 / (steps_left_ == 2 ? 1 + damping : 1 - damping);
  }

  /// After each iteration, with the change that a plain one would have made.
  void observe(double change, double damping) {
    constexpr double kNearlyAsSlow = 1.4;
    const bool slow = std::abs(1 - change / last_change_) < kNearlyAsSlow * (1 - damping);
    last_change_ = change;
    plain_change_ *= damping;
    if (steps_left_ > 0) {
      --steps_left_;
      last_change_ = kUnknown;
    } else if (slow && change < plain_change_ / 2) {
      steps_left_ = 2;
      plain_change_ = change;
    }
  }

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::infinity();

  double last_change_ = kUnknown;
  double plain_change_ = kUnknown;  // the most that it would be without the last try
  std::uint64_t steps_left_ = 0;
};

/// Sums an iteration's change in whole units, so with the same bits anywhere, and several times as
/// fast as an exact sum. The unit is 2^-52 of the change before.
class ChangeSum {
 public:
  void expect_about(double change) { units_per_score_ = 0x1p52 / std::max(change, 1e-280); }
  void add(double change) {
    units_.add(static_cast<std::int64_t>(std::min(change * units_per_score_, 0x1p62)));
  }
  double take(Communicator& comm) {
    return static_cast<double>(units_.take(comm)) / units_per_score_;
  }

 private:
  struct WideSum : Sum<__int128_t> {
    static constexpr bool kOrderFree = true;
  };

  double units_per_score_ = 1;
  Aggregate<WideSum> units_;
};

}  // namespace graphbsp::pagerank
