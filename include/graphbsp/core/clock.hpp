// Wall time, and its division among the four phases of a run.
#pragma once

namespace graphbsp {

/// Seconds on a clock that never goes back.
double now();

enum class Phase { kLoad, kPrepare, kCompute, kWrite };

/// Books the time until it is destroyed to a phase; the enclosing phase pauses meanwhile.
/// Time outside every scope is compute time. For a rank's main thread only.
class PhaseScope {
 public:
  explicit PhaseScope(Phase phase);
  ~PhaseScope();
  PhaseScope(const PhaseScope&) = delete;
  PhaseScope& operator=(const PhaseScope&) = delete;

 private:
  Phase enclosing_;
};

double seconds_in(Phase phase);
void reset_phase_times();

}  // namespace graphbsp
