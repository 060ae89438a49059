// Steers one source's iteration towards y = b + damping * P y, and tells how far off it still is.
//
// The next iterate is w * (the right side) + (1 - w) * (the iterate before this one). With w = 1
// that is power iteration, which is quickest on graphs that mix fast. An undirected graph's P has
// real eigenvalues, so there Chebyshev's w gives a good rate however slowly it mixes. On a directed
// one, once the residual shrinks at a steady rate, one pass extrapolates to where that rate would
// take the iterate in the end (Kamvar's power extrapolation).
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace graphbsp::ppr {

/// The factor by which Chebyshev's recurrence shrinks the error in each pass.
inline double chebyshev_rate(double damping) {
  return damping / (1 + std::sqrt(1 - damping * damping));
}

class Convergence {
 public:
  enum class Acceleration { kExtrapolation, kChebyshev, kChebyshevIfSlow };
  /// A residual of this many units or more is only known to be large.
  static constexpr double kMostUnits = 2;

  Convergence(double damping, Acceleration acceleration)
      : damping_(damping), acceleration_(acceleration), rate_(damping) {}

  std::uint64_t passes() const { return passes_; }
  /// The w of the coming pass.
  double relaxation() const { return relaxation_; }
  /// What the next residual is to be measured in.
  double unit() const { return unit_; }
  /// The L1 residual of the newest iterate, from the last measurement. It goes on falling where
  /// rounding keeps the measured one up.
  double residual() const;
  /// The factor by which the error has lately shrunk in each pass.
  double rate() const { return rate_; }
  /// A score's error is at most about this many times its last change. `stride` is the number of
  /// passes between two changes of a score.
  double error_per_change(int stride) const;

  void passed();
  /// After every second `passed`: the L1 residual of the iterate that the pass began with.
  void measured(double units);
  /// The right side has changed, so the residual may have grown.
  void disturbed() { bound_ = kLargestResidual; }

 private:
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  static constexpr double kLargestResidual = 2;

  void consider_extrapolating();

  double damping_;
  Acceleration acceleration_;
  std::uint64_t passes_ = 0;
  std::uint64_t measurements_ = 0;
  std::uint64_t chebyshev_passes_ = 0;
  double relaxation_ = 1;
  double bound_ = kLargestResidual;  // which a plain pass shrinks by the damping or more
  double unit_ = kLargestResidual;
  double measured_ = kUnknown;
  double rate_;

  // For extrapolating, which looks at every second measurement. Its rates are over two passes.
  double earlier_residual_ = kUnknown;
  double earlier_rate_ = kUnknown;
  double extrapolated_rate_ = 1;
  double plain_residual_ = HUGE_VAL;  // where plain passes would have the residual by now
  bool extrapolating_pays_ = true;
};

}  // namespace graphbsp::ppr
