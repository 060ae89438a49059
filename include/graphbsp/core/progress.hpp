// Lets long work outside the superstep loop tell how far it is.
#pragma once

#include <functional>
#include <string_view>
#include <utility>

#include "graphbsp/core/parallel.hpp"

namespace graphbsp {

class Progress {
 public:
  using Listener = std::function<void(std::string_view stage, double fraction)>;
  static constexpr double kUnknown = -1;

  Progress() = default;
  explicit Progress(Listener listener) : listener_(std::move(listener)) {}

  /// From any thread. Only the main one is heard, so that a listener needs no lock.
  void report(std::string_view stage, double fraction) const {
    if (listener_ && thread_index() == 0) listener_(stage, fraction);
  }

 private:
  Listener listener_;
};

}  // namespace graphbsp
