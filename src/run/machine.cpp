#include "src/run/machine.hpp"

#include <sched.h>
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

cpu_set_t allowed_cores() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  sched_getaffinity(0, sizeof(cores), &cores);
  // Where OpenMP binds threads, the main thread has only the first of the rank's places.
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> ids(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, ids.data());
    for (const int id : ids) CPU_SET(id, &cores);
  }
  return cores;
}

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

}  // namespace

double own_cores(Communicator& comm) {
  const cpu_set_t mine = allowed_cores();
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

int default_threads(double cores) {
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return thread_count();
  return std::max(1, static_cast<int>(cores));
}

std::uint64_t own_memory(Communicator& comm) {
  const double node = std::min(
      {static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE)),
       tightest_cgroup([](const fs::path& group) {
         return std::min(limit_in(group / "memory.max"), limit_in(group / "memory.limit_in_bytes"));
       }),
       from_environment("SLURM_MEM_PER_NODE") * kMiB,
       from_environment("SLURM_MEM_PER_CPU") * from_environment("SLURM_CPUS_ON_NODE") * kMiB});
  return comm.min(static_cast<std::uint64_t>(kUsableShare * node) / comm.node_ranks().size());
}

std::uint64_t allocation_for(std::uint64_t limit) {
  return static_cast<std::uint64_t>(limit / kUsableShare);
}

}  // namespace graphbsp
