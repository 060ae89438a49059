#include "partition/shortage.hpp"

#include "graphbsp/core/memory.hpp"

namespace graphbsp {

std::optional<Error> shortage_in(Communicator& comm, const std::function<void()>& work) {
  const memory::Budget& budget = Session::current().budget();
  const std::uint64_t before = budget.refusals();
  try {
    comm.together(work);
    return std::nullopt;
  } catch (const Error& error) {
    // All ranks have left `together` at the same exchange, so they can go on.
    if (error.status() != ExitStatus::kFailed || !comm.any(budget.refusals() > before)) throw;
    return error;
  }
}

SessionSettings settings_for_estimate() {
  constexpr std::size_t kEstimateBytes = 24 * kMiB;
  SessionSettings settings = Session::current().settings();
  settings.threads = 1;
  if (memory::available() < kEstimateBytes) {
    settings.budget = std::make_shared<memory::Budget>(kEstimateBytes);
  }
  return settings;
}

}  // namespace graphbsp
