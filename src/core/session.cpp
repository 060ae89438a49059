#include "graphbsp/core/session.hpp"

#include <sched.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "graphbsp/core/parallel.hpp"

namespace graphbsp {
namespace {

thread_local Session* entered = nullptr;

}  // namespace

int default_threads(double cores) {
  const char* text = std::getenv("OMP_NUM_THREADS");
  const long asked = text != nullptr ? std::strtol(text, nullptr, 10) : 0;
  return static_cast<int>(
      std::clamp<long>(asked > 0 ? asked : static_cast<long>(cores), 1, kMaxThreads));
}

int allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::filesystem::path default_scratch_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/var/tmp";
}

Session::Scope::Scope(Session& session) : enclosing_(std::exchange(entered, &session)) {}
Session::Scope::~Scope() { entered = enclosing_; }

Session& Session::current() {
  if (entered != nullptr) return *entered;
  thread_local Session own;
  return own;
}

}  // namespace graphbsp
