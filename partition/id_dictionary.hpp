// Gives every id its internal number.
#pragma once

#include "graphbsp/comm/communicator.hpp"
#include "graphbsp/graph/graph.hpp"
#include "graphbsp/partition/detail/sparse_bitset.hpp"
#include "src/graph/edge_log.hpp"

namespace graphbsp {

struct IdDictionary {
  Placement placement;
  IdArray owned;
  /// Numbers the ids that occur in this rank's log, whoever owns them.
  SparseBitset numbers;
  ShardEdges edges;  // as they were read: not yet reversed or doubled
  std::uint64_t owned_words;
};

/// The words of a SparseBitset that hold the ids in a rank's log, and those that it owns.
struct WordCounts {
  std::uint64_t seen;
  std::uint64_t owned;
};

inline int word_bits_for(int block_bits) {
  return std::min(block_bits, SparseBitset::kMaxWordBits);
}

/// Collective.
IdDictionary number_ids(Communicator& comm, const EdgeLog& log, int block_bits);
/// While that runs.
Footprint numbering_footprint(const GraphShare& share, WordCounts words);

}  // namespace graphbsp
