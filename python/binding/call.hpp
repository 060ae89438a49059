// One call from Python into the library. It lets other threads run, hears Ctrl-C, and shows
// progress once it has lasted a while.
#pragma once

#include <exception>
#include <functional>
#include <string>
#include <vector>

#include "graphbsp/core/clock.hpp"
#include "python/binding/convert.hpp"

namespace graphbsp::python {

class Call final : public Listener {
 public:
  /// `display` is a graphbsp.display.Display.
  explicit Call(py::object display);

  /// Runs `work` without the GIL. Raises what a signal handler raised meanwhile.
  void run(const std::function<void()>& work);
  /// Ends the calls of all other threads, as the interpreter is about to exit.
  static void end_all_others();

  void note(const std::string& line) override;
  void warn(const std::string& line) override { warnings_.push_back(line); }
  void progress(const std::string& line) override;
  bool redraws() const override { return redraws_; }

 private:
  void poll();
  /// Shows the notes so far, unless the call is still young. Returns whether it did.
  bool catch_up();
  /// Takes the GIL for it. If Python raises, so will `run`.
  void in_python(const std::function<void()>& step);

  py::object display_;
  bool redraws_;
  double silent_until_;
  std::vector<std::string> notes_;
  std::size_t notes_shown_ = 0;
  std::vector<std::string> warnings_;
  bool progress_shown_ = false;
  std::exception_ptr raised_;
};

}  // namespace graphbsp::python
