// What a piece of work may use of its process: memory, threads and a scratch folder. A session also
// has the work's clock and its stop flag.
//
// A thread works in the session that it has entered, and so do the threads that help it in a
// parallel_for. So one process can run several jobs at once, each from a thread of its own:
//
//   Session session({.threads = 4, .budget = std::make_shared<memory::Budget>(8 * kGiB)});
//   const Session::Scope scope(session);
//
// A thread that has entered none has a session of its own, with the default settings.
#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <string>

#include "graphbsp/core/budget.hpp"
#include "graphbsp/core/clock.hpp"

namespace graphbsp {

/// OMP_NUM_THREADS where it is set, else a thread for each whole core.
int default_threads(double cores);
/// The cores that the calling thread may run on.
int allowed_cores();
/// $TMPDIR, else /var/tmp, which unlike /tmp is seldom held in memory.
std::filesystem::path default_scratch_folder();

struct MemoryTable;

struct SessionSettings {
  int threads = default_threads(allowed_cores());
  /// Sessions may share one. An array stays charged to the budget under which it was made.
  std::shared_ptr<memory::Budget> budget = std::make_shared<memory::Budget>();
  std::filesystem::path scratch = default_scratch_folder();
  /// Sessions that share one are stopped by the same request.
  std::shared_ptr<std::atomic<bool>> stop_flag = std::make_shared<std::atomic<bool>>();
  /// Tables in memory, each under a name that stands for it wherever a file can be named.
  std::map<std::string, std::shared_ptr<const MemoryTable>> tables{};
};

class Session {
 public:
  /// The calling thread works in the session while this lasts. One thread enters it at a time.
  class Scope {
   public:
    explicit Scope(Session& session);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    Session* enclosing_;
  };

  explicit Session(SessionSettings settings = {}) : settings_(std::move(settings)) {}

  static Session& current();

  const SessionSettings& settings() const { return settings_; }
  void set_threads(int threads) { settings_.threads = threads; }
  memory::Budget& budget() const { return *settings_.budget; }
  PhaseClock& clock() { return clock_; }

  /// Has the session's run end at its next superstep with ExitStatus::kStopped, after a checkpoint
  /// if it makes them. One rank's request is enough. Safe from any thread, and in a signal handler.
  void request_stop() const { *settings_.stop_flag = true; }
  /// Whether a stop was requested since the last call.
  bool take_stop_request() const {
    return *settings_.stop_flag && settings_.stop_flag->exchange(false);
  }

 private:
  SessionSettings settings_;
  PhaseClock clock_;
};

}  // namespace graphbsp
