// What is known of a graph between reading its edges and laying them out.
#pragma once

#include "partition/id_dictionary.hpp"

namespace graphbsp {

/// The same on every rank. Figures for one rank are the fullest's, among the ranks that read.
struct InputCounts {
  GraphShare whole;  // the whole graph's figures, and the number of ranks that read it
  ShardTable shards;
  ShardEdges edges;  // as they will be stored
  std::uint64_t words = 0;
  std::uint64_t words_seen = 0;  // by one rank
  std::uint64_t log_edges = 0;
  std::uint64_t log_bytes = 0;
  std::uint64_t longest_name = 0;
  std::uint64_t reading_bytes = 0;
  /// Beside the log, up to now.
  std::uint64_t peak_bytes = 0;

  std::vector<GraphShare> shares(int ranks) const;
};

struct NumberedInput {
  IdDictionary dictionary;
  InputCounts counts;
};

/// Collective.
NumberedInput number_input(Communicator& comm, const RawGraph& input);
/// Collective. Counts with sketches, where the ids are too many to be numbered in memory.
InputCounts estimate_input(Communicator& comm, const RawGraph& input);

}  // namespace graphbsp
