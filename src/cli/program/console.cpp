#include "src/cli/program/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <utility>

namespace graphbsp {
namespace {

/// Under mpirun standard error is never a terminal and standard output always is, but it has a
/// size only where mpirun's own has.
bool on_terminal() {
  if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr) return isatty(STDERR_FILENO) != 0;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
}

void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Console::Console() : terminal_(on_terminal()) {}

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) put("\r\033[K");
}

void Console::note(const std::string& line) {
  erase_bar();
  put(line + "\n");
}

void Console::progress(const std::string& line) {
  put(terminal_ ? "\r\033[K" + line : line + "\n");
  bar_shown_ = terminal_;
}

}  // namespace graphbsp
