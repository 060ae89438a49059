#include "src/run/console.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace graphbsp {
namespace {

constexpr double kBarSeconds = 0.25;
constexpr double kFirstLineSeconds = 2;
constexpr double kLongestSilenceSeconds = 60;
constexpr int kBarWidth = 24;

/// Under mpirun standard error is never a terminal and standard output always is, but it has a
/// size only where mpirun's own has.
bool on_terminal() {
  if (std::getenv("OMPI_COMM_WORLD_RANK") == nullptr) return isatty(STDERR_FILENO) != 0;
  winsize size{};
  return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0;
}

void put(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

Console::Console(const Communicator& comm, Verbosity verbosity)
    : speaks_(comm.is_root()),
      verbosity_(speaks_ ? verbosity : Verbosity::kQuiet),
      terminal_(on_terminal()),
      next_progress_(verbosity_ == Verbosity::kQuiet
                         ? HUGE_VAL
                         : start_ + (terminal_ ? kBarSeconds : kFirstLineSeconds)) {}

void Console::erase_bar() {
  if (std::exchange(bar_shown_, false)) put("\r\033[K");
}

void Console::say(const std::string& line) {
  if (verbosity_ == Verbosity::kQuiet) return;
  erase_bar();
  put(line + "\n");
}

void Console::warn(const std::string& line) {
  if (!speaks_) return;
  erase_bar();
  put("warning: " + line + "\n");
}

void Console::start_pace(double fraction) {
  start_ = now();
  start_fraction_ = fraction;
}

void Console::show_stage(std::string_view stage, double fraction) {
  if (stage != stage_) {
    stage_ = stage;
    start_pace(fraction);
  } else if (progress_due(now())) {
    show_progress(fraction, 0);
  }
}

void Console::show_progress(double fraction, std::uint64_t supersteps) {
  const double elapsed = now() - start_;
  fraction = std::min(fraction, 1.0);
  const double gained = fraction - std::max(0.0, start_fraction_);
  std::string line = format_seconds(elapsed);
  if (supersteps > 0) line = fmt::format("superstep {}, {}", format_count(supersteps), line);
  if (fraction >= 0) line = fmt::format("{:3.0f}%, {}", std::floor(100 * fraction), line);
  if (gained > 0) line += ", " + format_seconds(elapsed * (1 - fraction) / gained) + " left";
  if (!stage_.empty()) line = stage_ + ": " + line;

  if (terminal_) {
    const std::string filled(static_cast<std::size_t>(std::max(0.0, fraction) * kBarWidth), '#');
    put(fraction < 0 ? "\r\033[K" + line
                     : fmt::format("\r\033[K[{:{}}] {}", filled, kBarWidth, line));
    bar_shown_ = true;
  } else {
    say(line);
  }
  // A log's lines thin out, so that a week's run stays readable.
  next_progress_ =
      now() + (terminal_ ? kBarSeconds
                         : std::clamp(elapsed / 4, kFirstLineSeconds, kLongestSilenceSeconds));
}

}  // namespace graphbsp
