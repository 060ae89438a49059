// What this rank has of its node: cores and memory.
#pragma once

#include <cstdint>
#include <filesystem>

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/core/parallel.hpp"
#include "graphbsp/core/session.hpp"

namespace graphbsp {

/// Collective. A core that n ranks may run on counts as 1/n for each.
double own_cores(Communicator& comm);

/// Collective; the same on every rank. Its share of the tightest limit, less a margin, for a rank
/// of so many threads.
std::uint64_t own_memory(Communicator& comm, int threads);

/// Each thread would otherwise map 64 MiB for its small objects, which `ulimit -v` and `-d` count.
/// It changes the whole process, so only a command line does it.
void share_one_heap_under_ulimit();

/// Whether the folder's files are held in memory, as on tmpfs.
bool is_in_memory(const std::filesystem::path& folder);

/// What a rank must be allotted for that to come to `limit`.
std::uint64_t allocation_for(std::uint64_t limit);

}  // namespace graphbsp
