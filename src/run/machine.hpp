// What this rank has of its node: cores and memory.
#pragma once

#include <cstdint>

#include "graphbsp/comm/communicator.hpp"

namespace graphbsp {

/// Collective. A core that n ranks may run on counts as 1/n for each.
double own_cores(Communicator& comm);

inline constexpr int kMaxThreads = 4096;
/// OMP_NUM_THREADS where it is set, else a thread for each whole core.
int default_threads(double cores);

/// Collective; the same on every rank. Its share of the tightest limit, less a margin.
std::uint64_t own_memory(Communicator& comm);

/// What a rank must be allotted for that to come to `limit`.
std::uint64_t allocation_for(std::uint64_t limit);

}  // namespace graphbsp
