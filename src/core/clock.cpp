#include "graphbsp/core/clock.hpp"

#include <array>
#include <chrono>

#include "graphbsp/core/ids.hpp"

namespace graphbsp {
namespace {

std::array<double, 4> booked{};
Phase current = Phase::kCompute;
double current_since = now();

/// Books the time so far, and returns the phase that it went to.
Phase switch_to(Phase phase) {
  const Phase before = current;
  const double time = now();
  booked[raw(before)] += time - current_since;
  current = phase;
  current_since = time;
  return before;
}

}  // namespace

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

PhaseScope::PhaseScope(Phase phase) : enclosing_(switch_to(phase)) {}
PhaseScope::~PhaseScope() { switch_to(enclosing_); }

double seconds_in(Phase phase) {
  switch_to(current);
  return booked[raw(phase)];
}

void reset_phase_times() {
  switch_to(current);
  booked = {};
}

}  // namespace graphbsp
