// How this process was started: alone, or as one of a launcher's ranks.
#pragma once

#include <string>

#include "graphbsp/core/error.hpp"

namespace graphbsp {

/// What the launcher says in the environment, which is known before MPI starts.
struct Launch {
  int rank = 0;
  int size = 1;
  std::string size_variable{};  // where `size` is from
  bool alone = true;            // no launcher waits for this process to join others
};

Launch find_launch();
void start_mpi(const Launch& launch);
/// False under a launcher that this MPI does not understand. Each process is then rank 0 of 1, and
/// would take the node's memory and compute the whole result.
inline bool joined(const Launch& launch, int ranks) { return ranks > 1 || launch.size <= 1; }
Error not_joined(const Launch& launch);

}  // namespace graphbsp
