#include "src/library/machine.hpp"

#include <linux/magic.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cmath>
#include <filesystem>
#include <fstream>

#include "graphbsp/comm/exchange.hpp"

namespace graphbsp {
namespace {

namespace fs = std::filesystem;

// The rest is for the page cache, MPI's daemons and the batch script.
constexpr double kUsableShare = 0.9;

/// The first number in the file, divided by the second if there is one; infinite for "max".
double limit_in(const fs::path& file) {
  double limit = 0;
  double period = 0;
  std::ifstream text(file);
  if (!(text >> limit) || limit <= 0) return HUGE_VAL;
  return text >> period ? limit / period : limit;
}

/// The least `limit(folder)` over this process's cgroups and their ancestors, in either version.
template <class Limit>
double tightest_cgroup(Limit&& limit) {
  double least = HUGE_VAL;
  std::ifstream groups("/proc/self/cgroup");
  for (std::string id, controllers, name; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, name);) {
    for (fs::path group = fs::path(name).relative_path();; group = group.parent_path()) {
      least = std::min(least, limit(fs::path("/sys/fs/cgroup") / controllers / group));
      if (group.empty()) break;
    }
  }
  return least;
}

double from_environment(const char* name) {
  const char* text = std::getenv(name);
  const double value = text != nullptr ? std::strtod(text, nullptr) : 0;
  return value > 0 ? value : HUGE_VAL;
}

/// The resident size at which the process would reach `ulimit -v` or `ulimit -d`. Those count what
/// is mapped, used or not: so also libraries, MPI's windows and each thread's whole stack.
double within_ulimit(int resource, std::string_view mapped_field, int threads) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return HUGE_VAL;
  pthread_attr_t defaults;
  std::size_t stack_bytes = 0;
  pthread_getattr_default_np(&defaults);
  pthread_attr_getstacksize(&defaults, &stack_bytes);
  pthread_attr_destroy(&defaults);
  const double mapped = memory::process_status(mapped_field) + (threads - 1) * stack_bytes;
  return std::max(0.0, limit.rlim_cur - mapped) + memory::resident();
}

}  // namespace

double own_cores(Communicator& comm) {
  cpu_set_t mine;
  CPU_ZERO(&mine);
  sched_getaffinity(0, sizeof(mine), &mine);
  std::vector<Parcel> parcels;
  for (const int rank : comm.node_ranks()) {
    parcels.push_back({rank, std::as_bytes(std::span(&mine, 1))});
  }
  Inbox<cpu_set_t> neighbors;
  exchange_into(comm, parcels, neighbors);
  double cores = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (!CPU_ISSET(core, &mine)) continue;
    cores += 1.0 / std::ranges::count_if(neighbors.records, [&](const cpu_set_t& theirs) {
               return CPU_ISSET(core, &theirs);
             });
  }
  const double quota = tightest_cgroup([](const fs::path& group) {
    const double period = limit_in(group / "cpu.cfs_period_us");
    return std::isinf(period) ? limit_in(group / "cpu.max")
                              : limit_in(group / "cpu.cfs_quota_us") / period;
  });
  constexpr double kRounding = 1e-6;  // three thirds are a core
  return std::min(
             {cores, quota / comm.node_ranks().size(), from_environment("SLURM_CPUS_PER_TASK")}) +
         kRounding;
}

std::uint64_t own_memory(Communicator& comm, int threads) {
  const double node = std::min(
      {static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
       tightest_cgroup([](const fs::path& group) {
         // Past memory.high a process is not killed, but it is slowed to a crawl.
         return std::min({limit_in(group / "memory.max"), limit_in(group / "memory.high"),
                          limit_in(group / "memory.limit_in_bytes")});
       }),
       from_environment("SLURM_MEM_PER_NODE") * kMiB,
       from_environment("SLURM_MEM_PER_CPU") * from_environment("SLURM_CPUS_ON_NODE") * kMiB});
  const double rank =
      std::min({node / comm.node_ranks().size(), within_ulimit(RLIMIT_AS, "VmSize:", threads),
                within_ulimit(RLIMIT_DATA, "VmData:", threads)});
  return comm.min(static_cast<std::uint64_t>(kUsableShare * rank));
}

void share_one_heap_under_ulimit() {
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY)
      mallopt(M_ARENA_MAX, 1);
  }
}

bool is_in_memory(const fs::path& folder) {
  struct statfs system{};
  return statfs(folder.c_str(), &system) == 0 &&
         (system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

std::uint64_t allocation_for(std::uint64_t limit) {
  return static_cast<std::uint64_t>(limit / kUsableShare);
}

}  // namespace graphbsp
