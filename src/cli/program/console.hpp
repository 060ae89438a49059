// A run's messages on standard error.
#pragma once

#include "src/run/reporter.hpp"

namespace graphbsp {

class Console final : public Listener {
 public:
  Console();
  ~Console() override { erase_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void note(const std::string& line) override;
  void warn(const std::string& line) override { note("warning: " + line); }
  void progress(const std::string& line) override;
  bool redraws() const override { return terminal_; }

 private:
  void erase_bar();

  bool terminal_;
  bool bar_shown_ = false;
};

}  // namespace graphbsp
