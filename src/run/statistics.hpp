// Where each superstep's time went, on every rank. Long runs are summed in spans of supersteps.
#pragma once

#include <cstdint>
#include <vector>

#include "graphbsp/graph/graph.hpp"
#include "graphbsp/io/attributes.hpp"

namespace graphbsp {

struct TimeSpent {
  double compute = 0;  // these three in seconds
  double exchange = 0;
  double wait = 0;
  double bytes_sent = 0;

  TimeSpent& operator+=(const TimeSpent& more);
};

/// What this rank did between two readings of the clock and of its traffic.
TimeSpent spent_between(double seconds, const Traffic& before, const Traffic& after);

class Statistics {
 public:
  void add(const TimeSpent& superstep);
  /// What the rank did in the calls of all teams, which belong to no superstep.
  void add_meetings(const TimeSpent& spent) { meetings_ += spent; }
  /// Collective for all teams; complete on rank 0. The supersteps are those of the first team.
  Attributes attributes(const Graph& graph) const;

 private:
  std::vector<TimeSpent> spans_;
  TimeSpent meetings_;
  std::uint64_t span_length_ = 1;
  std::uint64_t supersteps_ = 0;
};

}  // namespace graphbsp
