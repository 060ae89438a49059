#include "src/ppr/solve/convergence.hpp"

#include <algorithm>

namespace graphbsp::ppr {

double Convergence::residual() const {
  return damping_ * (std::isnan(measured_) ? bound_ : std::min(measured_, bound_));
}

// The rate that was seen may hide a slower one, so this rests on the slowest that can occur.
double Convergence::error_per_change(int stride) const {
  const auto tail = [&](double rate) { return 1 / (1 - (stride == 2 ? rate * rate : rate)); };
  // Chebyshev's errors swing, and a change can be small just where the error is large.
  constexpr double kSwing = 3;
  return chebyshev_passes_ > 0 ? std::min(tail(damping_), kSwing * tail(chebyshev_rate(damping_)))
                               : tail(damping_);
}

void Convergence::passed() {
  ++passes_;
  bound_ *= damping_;
  if (acceleration_ != Acceleration::kChebyshev) {
    relaxation_ = 1;
    return;
  }
  const double share = ++chebyshev_passes_ == 1 ? 0.5 : relaxation_ / 4;
  relaxation_ = 1 / (1 - damping_ * damping_ * share);
}

void Convergence::measured(double units) {
  const double before = measured_;
  unit_ *= std::min(units, kMostUnits);
  measured_ = units < kMostUnits ? unit_ : kUnknown;
  if (measured_ < bound_ && chebyshev_passes_ == 0) bound_ = measured_;
  const double slowest = chebyshev_passes_ > 0 ? chebyshev_rate(damping_) : damping_;
  const double seen = std::sqrt(measured_ / before);
  rate_ = seen < slowest ? seen : slowest;

  // By then the mass has crossed most graphs that mix fast.
  constexpr std::uint64_t kTrialPasses = 6;
  if (acceleration_ == Acceleration::kChebyshevIfSlow && passes_ >= kTrialPasses &&
      rate_ > chebyshev_rate(damping_)) {
    acceleration_ = Acceleration::kChebyshev;
  }
  if (++measurements_ % 2 == 0 && acceleration_ == Acceleration::kExtrapolation) {
    consider_extrapolating();
  }
}

void Convergence::consider_extrapolating() {
  constexpr double kSteady = 0.1;  // two rates in a row that differ by less than this share
  const double rate = std::min(std::sqrt(measured_ / earlier_residual_), damping_ * damping_);
  const bool steady = std::abs(rate - earlier_rate_) < kSteady * rate;
  plain_residual_ *= extrapolated_rate_ * extrapolated_rate_;
  earlier_residual_ = measured_;
  earlier_rate_ = rate;
  if (!steady) return;
  // Extrapolation amplifies the errors that oscillate on directed cycles. It is given up once it
  // has done worse than plain passes would.
  extrapolating_pays_ &= measured_ < plain_residual_;
  if (!extrapolating_pays_) return;
  relaxation_ = 1 / (1 - rate);
  bound_ *= 2 * relaxation_;
  unit_ *= relaxation_;
  plain_residual_ = measured_;
  extrapolated_rate_ = rate;
  earlier_residual_ = earlier_rate_ = kUnknown;
}

}  // namespace graphbsp::ppr
