// Gives every id its internal number.
#pragma once

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/graph/edge_log.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/partition/sparse_bitset.hpp"

namespace graphbsp {

struct IdDictionary {
  Placement placement;
  IdArray owned;
  /// Numbers the ids that occur in this rank's log, whoever owns them.
  SparseBitset numbers;
};

/// Collective.
IdDictionary number_ids(Communicator& comm, const EdgeLog& log, int block_bits);

}  // namespace graphbsp
