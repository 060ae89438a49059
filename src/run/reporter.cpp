#include "src/run/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace graphbsp {
namespace {

constexpr double kBarSeconds = 0.25;
constexpr double kFirstLineSeconds = 2;
constexpr double kLongestSilenceSeconds = 60;
constexpr int kBarWidth = 24;

}  // namespace

Reporter::Reporter(const Communicator& comm, Listener* listener, Verbosity verbosity)
    : listener_(comm.is_root() ? listener : nullptr),
      verbosity_(listener_ != nullptr ? verbosity : Verbosity::kQuiet),
      next_progress_(verbosity_ == Verbosity::kQuiet
                         ? HUGE_VAL
                         : start_ + (listener_->redraws() ? kBarSeconds : kFirstLineSeconds)) {}

void Reporter::say(const std::string& line) {
  if (verbosity_ != Verbosity::kQuiet) listener_->note(line);
}

void Reporter::warn(const std::string& line) {
  if (listener_ != nullptr) listener_->warn(line);
}

void Reporter::start_pace(double fraction) {
  start_ = now();
  start_fraction_ = fraction;
}

void Reporter::show_stage(std::string_view stage, double fraction) {
  if (stage != stage_) {
    stage_ = stage;
    start_pace(fraction);
  } else if (progress_due(now())) {
    show_progress(fraction, 0);
  }
}

void Reporter::show_progress(double fraction, std::uint64_t supersteps) {
  const double elapsed = now() - start_;
  fraction = std::min(fraction, 1.0);
  const double gained = fraction - std::max(0.0, start_fraction_);
  std::string line = format_seconds(elapsed);
  if (supersteps > 0) line = fmt::format("superstep {}, {}", format_count(supersteps), line);
  if (fraction >= 0) line = fmt::format("{:3.0f}%, {}", std::floor(100 * fraction), line);
  if (gained > 0) line += ", " + format_seconds(elapsed * (1 - fraction) / gained) + " left";
  if (!stage_.empty()) line = stage_ + ": " + line;

  const bool redraws = listener_->redraws();
  if (redraws && fraction >= 0) {
    const std::string filled(static_cast<std::size_t>(fraction * kBarWidth), '#');
    line = fmt::format("[{:{}}] {}", filled, kBarWidth, line);
  }
  listener_->progress(line);
  // A log's lines thin out, so that a week's run stays readable.
  next_progress_ =
      now() +
      (redraws ? kBarSeconds : std::clamp(elapsed / 4, kFirstLineSeconds, kLongestSilenceSeconds));
}

}  // namespace graphbsp
