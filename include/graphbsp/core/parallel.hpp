// Threads within a rank.
#pragma once

#include <omp.h>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <vector>

#include "graphbsp/core/memory.hpp"

namespace graphbsp {

inline int thread_count() { return omp_get_max_threads(); }
inline int thread_index() { return omp_get_thread_num(); }
inline void set_thread_count(int threads) { omp_set_num_threads(threads); }

/// Calls `task(i)` for every i below `count`, handing them to threads in rising order. If tasks
/// throw, later ones are skipped and the error of the lowest i is rethrown. Calls must not nest.
template <class Task>
void parallel_for(std::size_t count, Task&& task) {
  if (count <= 1 || thread_count() == 1) {
    for (std::size_t i = 0; i < count; ++i) task(i);
    return;
  }
  std::atomic<std::size_t> next = 0;
  std::size_t failed = count;
  std::exception_ptr error;
#pragma omp parallel
  for (std::size_t i = next++; i < count; i = next++) {
    try {
      task(i);
    } catch (...) {
      next = count;
#pragma omp critical(graphbsp_task_error)
      if (i < failed) {
        failed = i;
        error = std::current_exception();
      }
    }
  }
  if (error) std::rethrow_exception(error);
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
