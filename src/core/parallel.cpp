// The threads behind parallel_for.
//
// The caller opens a loop, takes tasks itself, and then waits only for helpers that are inside a
// task. A helper that the system has not let run is never waited for, so on a host with other work
// a loop costs about what it would on one thread. A barrier would wait for the scheduler in every
// loop.
//
// Each calling thread has helpers of its own, so callers share nothing.
#include "graphbsp/core/parallel.hpp"

#include <pthread.h>
#include <sched.h>

#include <atomic>
#include <condition_variable>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <tuple>

#include "graphbsp/core/clock.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp {
namespace {

/// Waking a thread takes some tens of microseconds, so it spins for a few times that before it
/// sleeps.
constexpr double kSpinSeconds = 200e-6;

void relax() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

/// Where threads wait for a change of some atomic variable.
class Signal {
 public:
  void await(const auto& ready, const auto& may_spin) {
    for (const double start = now(); may_spin() && now() - start < kSpinSeconds;) {
      for (int i = 0; i < 16; ++i) {
        if (ready()) return;
        relax();
      }
    }
    std::unique_lock lock(mutex_);
    ++sleepers_;
    wake_.wait(lock, ready);
    --sleepers_;
  }

  /// Call it after the change.
  void notify() {
    if (sleepers_ == 0) return;
    mutex_.lock();  // a thread that has just counted itself is asleep once this succeeds
    mutex_.unlock();
    wake_.notify_all();
  }

 private:
  std::atomic<int> sleepers_ = 0;
  std::mutex mutex_;
  std::condition_variable wake_;
};

constexpr double kPollSeconds = 0.1;

thread_local bool inside_loop = false;

class ThreadPool {
 public:
  explicit ThreadPool(int threads) : threads_(threads), crowded_(threads > allowed_cores()) {
    try {
      for (int index = 1; index < threads; ++index)
        helpers_.emplace_back(&ThreadPool::help, this, index);
    } catch (const std::system_error&) {
      return;  // The system allows no more threads. Those that there are take all tasks.
    }
  }
  ~ThreadPool() {
    ending_ = true;
    ++loops_;
    opened_.notify();
    for (std::thread& helper : helpers_) helper.join();
  }
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return threads_; }

  void run(std::size_t count, detail::TaskRef task) {
    task_ = task;
    count_ = failed_ = count;
    session_ = &Session::current();
    next_.store(0, std::memory_order_relaxed);
    caller_core_.store(sched_getcpu(), std::memory_order_relaxed);
    entrants_ |= kOpen;
    ++loops_;
    opened_.notify();

    take_tasks();
    const auto inside = entrants_ &= ~kOpen;
    if (inside > 0) {
      left_.await([&] { return entrants_ == 0; }, [&] { return !crowded_; });
    }
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
  }

 private:
  static constexpr std::uint32_t kOpen = 1U << 31;

  void help(int index) {
    detail::own_thread_index = index;
    // Spinning on the caller's core would only keep the caller from opening the next loop.
    const auto may_spin = [&] {
      return !crowded_ && sched_getcpu() != caller_core_.load(std::memory_order_relaxed);
    };
    for (std::uint64_t seen = 0;;) {
      opened_.await([&] { return loops_ != seen; }, may_spin);
      seen = loops_;
      if (ending_) return;
      if ((entrants_++ & kOpen) != 0) {
        const Session::Scope scope(*session_);
        take_tasks();
      }
      if (--entrants_ == 0) left_.notify();
    }
  }

  void take_tasks() {
    for (std::size_t i = next_++; i < count_; i = next_++) {
      try {
        inside_loop = true;
        task_.call(task_.task, i);
        inside_loop = false;
        Interruptible::check();
      } catch (...) {
        inside_loop = false;
        next_ = count_;
        const std::lock_guard lock(error_mutex_);
        if (i < failed_) std::tie(failed_, error_) = std::pair(i, std::current_exception());
      }
    }
  }

  const int threads_;
  const bool crowded_;  // there are more threads than cores
  std::vector<std::thread> helpers_;
  Signal opened_;
  Signal left_;
  std::mutex error_mutex_;
  std::size_t failed_ = 0;
  std::exception_ptr error_;

  // Helpers read these together. The first three are written only while the loop is closed.
  alignas(kCacheLine) detail::TaskRef task_{};
  std::size_t count_ = 0;
  Session* session_ = nullptr;
  std::atomic<std::uint64_t> loops_ = 0;
  std::atomic<int> caller_core_ = -1;
  std::atomic<bool> ending_ = false;

  alignas(kCacheLine) std::atomic<std::uint32_t> entrants_ = 0;  // helpers inside, and kOpen
  std::atomic<std::size_t> next_ = 0;
};

thread_local std::unique_ptr<ThreadPool> own_pool;

/// A forked process has none of the helpers, so it can neither use nor join them.
void abandon_pool() { std::ignore = own_pool.release(); }

}  // namespace

Interruptible::Interruptible(std::function<void()> poll)
    : poll_(std::move(poll)),
      enclosing_(std::exchange(current_, this)),
      due_(now() + kPollSeconds) {}

Interruptible::~Interruptible() { current_ = enclosing_; }

void Interruptible::poll_if_due() {
  // Not inside a shared task, as another thread may be waiting for it to finish.
  if (inside_loop || now() < due_) return;
  poll_();
  due_ = now() + kPollSeconds;
}

int thread_count() { return Session::current().settings().threads; }
void set_thread_count(int threads) { Session::current().set_threads(threads); }

bool detail::run_on_threads(std::size_t count, TaskRef task) {
  const int threads = thread_count();
  if (threads == 1 || inside_loop) return false;
  if (!own_pool || own_pool->threads() != threads) {
    [[maybe_unused]] static const int kRegistered = pthread_atfork(nullptr, nullptr, abandon_pool);
    own_pool.reset();
    own_pool = std::make_unique<ThreadPool>(threads);
  }
  own_pool->run(count, task);
  return true;
}

}  // namespace graphbsp
