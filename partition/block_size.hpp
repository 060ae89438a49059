// Chooses how many consecutive ids are hashed as one block.
#pragma once

#include "graphbsp/comm/communicator.hpp"
#include "src/graph/edge_log.hpp"

namespace graphbsp {

struct BlockSize {
  int bits;
  std::uint32_t far_per_mille;  // as in GraphFacts
};

/// Collective. Looks only at a sample of the distinct, undirected edges that their hashes fix, so
/// the order, direction and repeats of lines make no difference.
BlockSize choose_block_size(Communicator& comm, const EdgeLog& log);
/// While that runs, on a log of so many edges.
Footprint sampling_footprint(std::uint64_t edges);

}  // namespace graphbsp
