// The ranks that a test program was started on.
#pragma once

#include "graphbsp/comm/communicator.hpp"

namespace graphbsp::testing {

/// Starts MPI on the first call. Tests that start mpirun themselves must not call it.
Communicator& world();

}  // namespace graphbsp::testing
