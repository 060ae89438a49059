#include "src/cli/program/launch.hpp"

#include <mpi.h>
#include <unistd.h>

#include <array>
#include <cstdlib>
#include <filesystem>
#include <vector>

namespace graphbsp {
namespace {

bool is_set(const char* variable) { return std::getenv(variable) != nullptr; }

int number_in(const char* variable, int otherwise) {
  return is_set(variable) ? std::strtol(std::getenv(variable), nullptr, 10) : otherwise;
}

Launch launch_from(const char* rank_variable, const char* size_variable) {
  return {number_in(rank_variable, 0), number_in(size_variable, 1), size_variable, false};
}

/// A command typed at the shell of `srun --pty bash` inherits all of the task's variables, but is
/// not the task. A task of an srun started from that shell inherits them too, and is told apart by
/// its input, which is no terminal.
bool typed_in_interactive_step() {
  const int task = number_in("SLURM_TASK_PID", getpid());
  if (!is_set("SLURM_PTY_PORT") || task == getpid()) return false;
  std::error_code ignored;
  const auto input = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/0", task), ignored);
  return input.parent_path() == "/dev/pts";
}

/// MPI would take these for a launch, and wait for ranks that never come.
void forget_step() {
  std::vector<std::string> names{"SLURM_STEP_ID", "SLURM_STEPID"};
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (text.starts_with("PMIX_MCA_")) continue;  // the user's settings
    if (text.starts_with("PMIX_") || text.starts_with("PMI_")) {
      names.emplace_back(text.substr(0, text.find('=')));
    }
  }
  for (const std::string& name : names) unsetenv(name.c_str());
}

std::string mpi_in_use() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace

// The innermost launcher counts, and an mpirun may run inside a step of Slurm.
Launch find_launch() {
  if (is_set("OMPI_COMM_WORLD_RANK"))
    return launch_from("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE");
  if (is_set("MPI_LOCALNRANKS")) return launch_from("PMI_RANK", "PMI_SIZE");  // MPICH's and Intel's
  if (is_set("SLURM_STEP_ID")) {
    const Launch step = launch_from("SLURM_PROCID", "SLURM_STEP_NUM_TASKS");
    const bool one_task = is_set("SLURM_STEP_NUM_TASKS") && step.size == 1;
    return one_task || typed_in_interactive_step() ? Launch{} : step;
  }
  if (is_set("PMI_RANK")) return launch_from("PMI_RANK", "PMI_SIZE");
  if (is_set("PMIX_RANK")) return launch_from("PMIX_RANK", "PMIX_SIZE");
  return {};
}

// A lone process needs neither a daemon nor a search for fabrics, which take most of a second.
void start_mpi(const Launch& launch) {
  setenv("OMPI_MCA_ess_singleton_isolated", "1", 0);
  if (launch.alone) {
    forget_step();
    // All lone processes would share one such folder, and remove it under each other.
    setenv("OMPI_MCA_orte_create_session_dirs", "0", 0);
    setenv("OMPI_MCA_pml", "ob1", 0);
    setenv("OMPI_MCA_btl", "self", 0);
    setenv("OMPI_MCA_osc", "^ucx", 0);
  }
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

Error not_joined(const Launch& launch) {
  return bad_input(
      "the launcher started {} processes ({}), but MPI sees each alone. This program is built on "
      "{}: use the mpirun that came with that, or an srun --mpi= that it supports",
      launch.size, launch.size_variable, mpi_in_use());
}

}  // namespace graphbsp
