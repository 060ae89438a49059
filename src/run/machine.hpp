// What this rank has of its node: cores and memory.
#pragma once

#include <cstdint>
#include <filesystem>

#include "graphbsp/comm/communicator.hpp"

namespace graphbsp {

/// Collective. A core that n ranks may run on counts as 1/n for each.
double own_cores(Communicator& comm);

/// Collective; the same on every rank. Its share of the tightest limit, less a margin.
std::uint64_t own_memory(Communicator& comm);

/// In bytes; an empty path is the current folder.
std::uint64_t free_space(const std::filesystem::path& folder);

}  // namespace graphbsp
