// Going on after memory has run short, in order to tell the user how much would do.
#pragma once

#include <functional>
#include <optional>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp {

/// Collective. Runs `work`, and returns the error that ended it if that was for want of memory.
std::optional<Error> shortage_in(Communicator& comm, const std::function<void()>& work);
/// For the work that follows a shortage, to tell how much memory would do: one thread, and the
/// current budget or, if that is less, the little that reading and estimating take.
SessionSettings settings_for_estimate();

}  // namespace graphbsp
