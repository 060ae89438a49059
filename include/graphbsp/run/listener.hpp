// Where a run's messages go: to a terminal, a notebook or a log. Only rank 0 is heard.
#pragma once

#include <string>

namespace graphbsp {

enum class Verbosity { kQuiet, kNormal, kVerbose };

/// Called on the thread that started the run.
class Listener {
 public:
  virtual ~Listener() = default;

  virtual void note(const std::string& line) = 0;
  virtual void warn(const std::string& line) = 0;
  /// How far the run is, and the time left.
  virtual void progress(const std::string& line) = 0;
  /// Whether a line of progress replaces the last one. It then comes often, and with a bar.
  virtual bool redraws() const = 0;
};

}  // namespace graphbsp
