#include "graphbsp/core/clock.hpp"

#include <chrono>
#include <utility>

#include "graphbsp/core/ids.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp {

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Phase PhaseClock::switch_to(Phase phase) {
  const double time = now();
  booked_[raw(phase_)] += time - std::exchange(since_, time);
  return std::exchange(phase_, phase);
}

double PhaseClock::seconds_in(Phase phase) {
  switch_to(phase_);
  return booked_[raw(phase)];
}

PhaseScope::PhaseScope(Phase phase) : enclosing_(Session::current().clock().switch_to(phase)) {}
PhaseScope::~PhaseScope() { Session::current().clock().switch_to(enclosing_); }

double seconds_in(Phase phase) { return Session::current().clock().seconds_in(phase); }

}  // namespace graphbsp
