// What the user reads on standard error while a job runs. Only rank 0 speaks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/format.hpp"
#include "graphbsp/run/run.hpp"

namespace graphbsp {

class Console {
 public:
  Console(const Communicator& comm, Verbosity verbosity);
  ~Console() { erase_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  bool verbose() const { return verbosity_ == Verbosity::kVerbose; }
  void say(const std::string& line);
  /// Even under --quiet.
  void warn(const std::string& line);

  bool progress_due(double time) const { return time >= next_progress_; }
  /// A bar on a terminal, a plain line in a log. The fraction is negative where it is unknown.
  void show_progress(double fraction, std::uint64_t supersteps);
  /// The same, if it is due, for a stage of loading. The time left is that of the stage.
  void show_stage(std::string_view stage, double fraction);
  /// The time left follows from the pace after this call.
  void start_pace(double fraction);

 private:
  void erase_bar();

  bool speaks_;
  Verbosity verbosity_;
  bool terminal_;
  bool bar_shown_ = false;
  double start_ = now();
  double start_fraction_ = -1;
  double next_progress_;
  std::string stage_;
};

}  // namespace graphbsp
