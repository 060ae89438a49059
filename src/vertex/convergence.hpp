// Steers one source's iteration towards y = b + damping * P y, and says when it is there.
//
// The next iterate is w * (the right side) + (1 - w) * (the iterate before this one). With w = 1
// that is power iteration. An undirected graph's P has real eigenvalues, so there Chebyshev's w
// cuts the passes to a third. Elsewhere, once the residual shrinks at a steady rate, one pass leaps
// to where that rate would take the iterate in the end (Kamvar's power extrapolation).
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace graphbsp {

class Convergence {
 public:
  /// Measuring the residual costs time and an exchange. The number is even, so that every source
  /// comes to rest in the same one of the two arrays.
  static constexpr std::uint64_t kMeasureEvery = 4;
  /// A residual of this many units or more is only known to be large.
  static constexpr double kMostUnits = 2;

  Convergence(double damping, double goal, bool undirected)
      : damping_(damping), goal_(goal), undirected_(undirected) {}

  bool at_rest() const { return relaxation_ == 0; }
  /// The w of the coming pass.
  double relaxation() const { return relaxation_; }
  /// What the next residual is to be measured in.
  double unit() const { return unit_; }

  void passed() {
    bound_ *= damping_;
    if (at_rest()) return;
    const double share = ++passes_ == 1 ? 0.5 : relaxation_ / 4;
    relaxation_ = undirected_ ? 1 / (1 - damping_ * damping_ * share) : 1;
  }

  /// After `passed`: the L1 residual of the iterate that the pass began with.
  void measured(double units) {
    if (at_rest()) return;
    const bool known = units < kMostUnits;
    const double residual = unit_ = std::min(units, kMostUnits) * unit_;
    if (known && !undirected_) bound_ = std::min(bound_, residual);
    // Once the bound is met, only rounding can keep the residual above the goal.
    if ((known ? std::min(residual, bound_) : bound_) * damping_ <= goal_) {
      relaxation_ = 0;
    } else if (!undirected_) {
      consider_leap(known ? residual : kUnknown);
    }
  }

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  /// Two rates in a row that differ by less than this share are steady.
  static constexpr double kSteady = 0.1;

  void consider_leap(double residual) {
    const double rate = std::min(std::sqrt(residual / last_residual_), damping_ * damping_);
    const bool steady = std::abs(rate - last_rate_) < kSteady * rate;
    without_leap_ *= rate_at_leap_ * rate_at_leap_;
    last_residual_ = residual;
    last_rate_ = rate;
    if (!steady) return;
    // A leap magnifies what circles round directed cycles. If the last one lost, there is no other.
    leaps_pay_ &= residual < without_leap_;
    if (!leaps_pay_) return;
    relaxation_ = 1 / (1 - rate);
    bound_ *= 2 * relaxation_;
    unit_ *= relaxation_;
    without_leap_ = residual;
    rate_at_leap_ = rate;
    last_residual_ = last_rate_ = kUnknown;
  }

  double damping_;
  double goal_;
  bool undirected_;
  std::uint64_t passes_ = 0;
  double relaxation_ = 1;
  double bound_ = 2;  // on the residual, which a plain pass shrinks by the damping or more
  double unit_ = 2;
  double last_residual_ = kUnknown;
  double last_rate_ = kUnknown;  // over two passes
  double rate_at_leap_ = 1;
  double without_leap_ = HUGE_VAL;  // where plain passes would have the residual by now
  bool leaps_pay_ = true;
};

}  // namespace graphbsp
