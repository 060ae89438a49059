// How slow the network is, which decides how much work a superstep should have.
#pragma once

#include <algorithm>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/clock.hpp"

namespace graphbsp {

class Latency {
 public:
  /// Collective.
  explicit Latency(Communicator& comm) : comm_(comm) {
    if (comm.size() == 1) return;
    constexpr int kTrials = 4;
    double least = 1;
    for (int trial = 0; trial < kTrials; ++trial) {
      const double start = now();
      comm.barrier();
      comm.barrier();
      least = std::min(least, (now() - start) / 2);
    }
    seconds_ = 1e-9 * static_cast<double>(comm.max(static_cast<std::uint64_t>(1e9 * least)));
  }

  /// Of one collective call; the same on every rank.
  double seconds() const { return seconds_; }

  /// Collective. Whether latency took over a tenth of these supersteps' time. Fewer and larger
  /// supersteps are then faster, even though they outgrow the cache.
  bool dominates(double supersteps, double their_seconds) const {
    constexpr double kTripsPerSuperstep = 6;
    return comm_.any(10 * kTripsPerSuperstep * supersteps * seconds_ > their_seconds);
  }

 private:
  Communicator& comm_;
  double seconds_ = 0;
};

}  // namespace graphbsp
