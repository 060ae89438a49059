// Threads within a rank.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <vector>

#include "graphbsp/core/memory.hpp"

namespace graphbsp {

/// Lets the caller of long work end it early, as Python does on Ctrl-C. While this lasts, its
/// thread calls `poll` about ten times a second, between two tasks or supersteps. What `poll`
/// throws is handled like any other error.
class Interruptible {
 public:
  explicit Interruptible(std::function<void()> poll);
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

  /// Polls, if the calling thread is interruptible and that is due.
  static void check() {
    if (current_ != nullptr) current_->poll_if_due();
  }

 private:
  void poll_if_due();

  static inline constinit thread_local Interruptible* current_ = nullptr;
  std::function<void()> poll_;
  Interruptible* enclosing_;
  double due_;
};

namespace detail {

inline constinit thread_local int own_thread_index = 0;

struct TaskRef {
  void (*call)(const void* task, std::size_t i);
  const void* task;
};
/// False, with nothing done, where there are no threads to share the tasks with.
bool run_on_threads(std::size_t count, TaskRef task);

}  // namespace detail

inline constexpr int kMaxThreads = 4096;

/// Of the current session.
int thread_count();
void set_thread_count(int threads);
/// Below thread_count(), and 0 for the caller of a parallel_for.
inline int thread_index() { return detail::own_thread_index; }

/// Calls `task(i)` for every i below `count`, handing them to threads in rising order. Any one
/// thread may get them all, so a task must not wait for a later one. If tasks throw, later ones are
/// skipped and the error of the lowest i is rethrown. A call from inside a task stays on its
/// thread.
template <class Task>
void parallel_for(std::size_t count, Task&& task) {
  const auto run = [&task](std::size_t i) { task(i); };
  const auto call = [](const void* erased, std::size_t i) {
    (*static_cast<decltype(&run)>(erased))(i);
  };
  if (count > 1 && detail::run_on_threads(count, {call, &run})) return;
  for (std::size_t i = 0; i < count; ++i) {
    Interruptible::check();
    task(i);
  }
}

/// Calls `task(begin, end)` for consecutive ranges of `grain` items that cover [0, count).
template <class Task>
void parallel_ranges(std::size_t count, std::size_t grain, Task&& task) {
  parallel_for((count + grain - 1) / grain,
               [&](std::size_t i) { task(i * grain, std::min(count, (i + 1) * grain)); });
}

/// A T for each thread, each on cache lines of its own.
template <class T>
class PerThread {
 public:
  std::size_t size() const { return slots_.size(); }
  T& mine() { return slots_[thread_index()].value; }
  T& operator[](std::size_t thread) { return slots_[thread].value; }
  const T& operator[](std::size_t thread) const { return slots_[thread].value; }
  template <class Visit>
  void for_each(Visit&& visit) {
    for (Slot& slot : slots_) visit(slot.value);
  }

 private:
  struct alignas(2 * kCacheLine) Slot {  // lines are fetched in pairs
    T value{};
  };
  std::vector<Slot> slots_{static_cast<std::size_t>(thread_count())};
};

/// Where the `part`th of `parts` even shares of [0, total) begins.
constexpr std::uint64_t share_begin(std::uint64_t total, std::uint64_t part, std::uint64_t parts) {
  return static_cast<std::uint64_t>(static_cast<__uint128_t>(total) * part / parts);
}

}  // namespace graphbsp
