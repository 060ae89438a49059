// Chooses how many consecutive ids are hashed as one block.
#pragma once

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/graph/edge_log.hpp"

namespace graphbsp {

/// Collective. Looks only at a sample of the distinct, undirected edges that their hashes fix, so
/// the order, direction and repeats of lines make no difference.
int choose_block_bits(Communicator& comm, const EdgeLog& log);

}  // namespace graphbsp
