// Wall time, and its division among the four phases of a run.
#pragma once

#include <array>

namespace graphbsp {

/// Seconds on a clock that never goes back.
double now();

enum class Phase { kLoad, kPrepare, kCompute, kWrite };

/// Each session has one.
class PhaseClock {
 public:
  /// Books the time so far, and returns the phase that it went to.
  Phase switch_to(Phase phase);
  double seconds_in(Phase phase);

 private:
  std::array<double, 4> booked_{};
  Phase phase_ = Phase::kCompute;
  double since_ = now();
};

/// Books the time until it is destroyed to a phase; the enclosing phase pauses meanwhile.
/// Time outside every scope is compute time. For the thread that entered the session only.
class PhaseScope {
 public:
  explicit PhaseScope(Phase phase);
  ~PhaseScope();
  PhaseScope(const PhaseScope&) = delete;
  PhaseScope& operator=(const PhaseScope&) = delete;

 private:
  Phase enclosing_;
};

/// On the current session's clock.
double seconds_in(Phase phase);

}  // namespace graphbsp
