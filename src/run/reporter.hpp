// Decides what a listener hears and when, and words the progress.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/format.hpp"
#include "graphbsp/run/listener.hpp"

namespace graphbsp {

class Reporter {
 public:
  /// `listener` may be null.
  Reporter(const Communicator& comm, Listener* listener, Verbosity verbosity);

  bool verbose() const { return verbosity_ == Verbosity::kVerbose; }
  void say(const std::string& line);
  /// Even if the run is quiet.
  void warn(const std::string& line);

  bool progress_due(double time) const { return time >= next_progress_; }
  /// The fraction is negative where it is unknown.
  void show_progress(double fraction, std::uint64_t supersteps);
  /// The same, if it is due, for a stage of loading. The time left is that of the stage.
  void show_stage(std::string_view stage, double fraction);
  /// The time left follows from the pace after this call.
  void start_pace(double fraction);

 private:
  Listener* listener_;
  Verbosity verbosity_;
  double start_ = now();
  double start_fraction_ = -1;
  double next_progress_;
  std::string stage_;
};

}  // namespace graphbsp
