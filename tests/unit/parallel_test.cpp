#include "graphbsp/core/parallel.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <latch>
#include <thread>

#include "graphbsp/core/session.hpp"
#include "tests/support/program.hpp"

namespace graphbsp {
namespace {

/// Sums 0 to count - 1 without atomics, so a thread that shared its index would show.
bool sums_rightly(std::uint64_t count) {
  PerThread<std::uint64_t> sums;
  parallel_for(count, [&](std::size_t i) { sums.mine() += i; });
  std::uint64_t total = 0;
  sums.for_each([&](std::uint64_t sum) { total += sum; });
  return 2 * total == count * (count - 1);
}

/// Has every thread run `task` once, all at the same time.
void on_every_thread(const std::function<void()>& task) {
  std::latch all(thread_count());
  parallel_for(thread_count(), [&](std::size_t) {
    all.arrive_and_wait();
    task();
  });
}

TEST(Parallel, RunsEachTaskOnceInManyShortLoops) {
  for (const int threads : {1, 2, 7, 2}) {
    set_thread_count(threads);
    for (std::uint64_t loop = 0; loop < 3000; ++loop) ASSERT_TRUE(sums_rightly(loop % 40));
  }
}

TEST(Parallel, RethrowsTheErrorOfTheLowestTask) {
  set_thread_count(4);
  for (int loop = 0; loop < 100; ++loop) {
    try {
      parallel_for(1000, [](std::size_t i) {
        if (i >= 37) throw failure("{}", i);
      });
      FAIL();
    } catch (const Error& error) {
      ASSERT_STREQ(error.what(), "37");
    }
  }
}

TEST(Parallel, ANestedLoopStaysOnItsThread) {
  set_thread_count(3);
  on_every_thread([] {
    const auto outer = std::this_thread::get_id();
    parallel_for(50, [&](std::size_t) { EXPECT_EQ(std::this_thread::get_id(), outer); });
  });
}

std::atomic<bool> helper_held = false;

TEST(Parallel, DoesNotWaitForAHelperThatCannotRun) {
  if (testing::kSanitized) GTEST_SKIP() << "ThreadSanitizer puts signals off";
  set_thread_count(2);
  pthread_t helper{};
  on_every_thread([&] {
    if (thread_index() == 1) helper = pthread_self();
  });
  // A handler that does not return stands for a scheduler that runs other work. The helper must
  // first be asleep, and hold no lock.
  usleep(50'000);
  std::signal(SIGUSR2, [](int) {
    for (helper_held = true; helper_held;) usleep(1000);
  });
  pthread_kill(helper, SIGUSR2);
  while (!helper_held) usleep(1000);
  for (int loop = 0; loop < 100; ++loop) EXPECT_TRUE(sums_rightly(100));
  helper_held = false;
}

TEST(Parallel, CallersOnSeveralThreadsHaveTheirOwnHelpers) {
  std::vector<std::jthread> callers;
  for (int threads = 1; threads <= 4; ++threads) {
    callers.emplace_back([threads] {
      Session session({.threads = threads});
      const Session::Scope scope(session);
      on_every_thread([&] { EXPECT_EQ(&Session::current(), &session); });
      for (int loop = 0; loop < 500; ++loop) EXPECT_TRUE(sums_rightly(100));
    });
  }
}

TEST(Parallel, AForkedProcessStartsHelpersOfItsOwn) {
  if (testing::kSanitized) GTEST_SKIP() << "ThreadSanitizer allows no threads after a fork";
  set_thread_count(3);
  on_every_thread([] {});
  const pid_t child = fork();
  if (child == 0) {
    on_every_thread([] {});
    _exit(sums_rightly(1000) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

}  // namespace
}  // namespace graphbsp
