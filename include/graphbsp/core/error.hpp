// Errors that a user reads, each with the exit status that it ends the program with.
#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string>
#include <utility>

#include "graphbsp/core/format.hpp"

namespace graphbsp {

enum class ExitStatus { kDone = 0, kFailed = 1, kBadInput = 2, kStopped = 75 };

class Error : public std::runtime_error {
 public:
  Error(ExitStatus status, const std::string& message)
      : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

/// Wrong usage or bad input.
template <class... Args>
Error bad_input(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::kBadInput, fmt::format(format, std::forward<Args>(args)...)};
}

/// Anything else that went wrong.
template <class... Args>
Error failure(fmt::format_string<Args...> format, Args&&... args) {
  return {ExitStatus::kFailed, fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace graphbsp
